#include "passes/polly/Import.h"

#include "passes/polly/Assumptions.h"
#include "passes/polly/Iterators.h"
#include "passes/polly/RowLengths.h"
#include "passes/polly/Shapes.h"
#include "passes/prepare/Reductions.h"
#include "passes/support/LoopProperties.h"
#include "passes/support/Names.h"

#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <polly/Simplify.h>

#include <deque>

using namespace llvm;
using polly::MemoryAccess;
using polly::ScopArrayInfo;
using polly::ScopStmt;

namespace footprint
{

static constexpr unsigned long ImportOperations = 5'000'000;

static SmallVector<ScopStmt *> statementsInOrder(const polly::Scop &S)
{
  SmallVector<ScopStmt *> Order;
  S.getScheduleTree().get_root().foreach_descendant_top_down([&](const isl::schedule_node &Node) {
    if (isl_schedule_node_get_type(Node.get()) == isl_schedule_node_leaf)
      Node.get_domain().foreach_set([&](const isl::set &Domain) {
        if (!Domain.is_empty().is_true())
          Order.push_back(static_cast<ScopStmt *>(Domain.get_tuple_id().get_user()));
        return isl::stat::ok();
      });
    return isl::boolean(true);
  });
  return Order;
}

static unsigned countFlops(const Instruction &I)
{
  if (!I.getType()->isFPOrFPVectorTy())
    return 0;
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return is_contained({Intrinsic::fmuladd, Intrinsic::fma}, Call->getIntrinsicID()) ? 2 : 1;
  return isa<BinaryOperator>(I);
}

static SmallVector<const Instruction *> instructionsOf(const ScopStmt &Statement)
{
  SmallVector<const Instruction *> All(Statement.insts());
  if (Statement.isRegionStmt())
    for (const BasicBlock *Block : Statement.getRegion()->blocks())
      if (Block != Statement.getEntryBlock())
        append_range(All, make_pointer_range(*Block));
  return All;
}

static unsigned latencyOf(const Instruction &I)
{
  if (I.getOpcode() == Instruction::FDiv)
    return FP_DIVISION_LATENCY;
  if (countFlops(I))
    return FP_FLOP_LATENCY;
  // On scalars it is a comparison and a choice.
  if (isa<MinMaxIntrinsic>(I))
    return 2 * FP_INTEGER_LATENCY;
  return isa<BinaryOperator, CmpInst, SelectInst, CallInst>(I) ? FP_INTEGER_LATENCY : 0;
}

/// The longest path from "Read" through the instructions of a statement.
static unsigned latencyFrom(const Value &Read, const ScopStmt &Statement)
{
  DenseMap<const Value *, unsigned> Ready = {{&Read, 0}};
  unsigned Longest = 0;
  for (const Instruction *I : instructionsOf(Statement))
    for (const Value *Operand : I->operands())
      if (auto Found = Ready.find(Operand); Found != Ready.end() && I != &Read) {
        unsigned Done = std::max(Found->second + latencyOf(*I), Ready.lookup(I));
        Ready[I] = Done;
        Longest = std::max(Longest, Done);
      }
  return Longest;
}

/// Whether "Read" times an invariant is a factor of a product.
static bool isScaled(const Value &Read, const polly::Scop &S)
{
  const auto *Scaled = Read.hasOneUse() ? dyn_cast<Instruction>(Read.user_back()) : nullptr;
  if (!Scaled || Scaled->getOpcode() != Instruction::FMul || !Scaled->hasOneUse())
    return false;
  const auto *Factor = dyn_cast<Instruction>(Scaled->getOperand(Scaled->getOperand(0) == &Read));
  const auto *Product = cast<Instruction>(Scaled->user_back());
  return (!Factor || !S.contains(Factor)) &&
         (Product->getOpcode() == Instruction::FMul ||
          (countFlops(*Product) == 2 && Product->getOperand(2) != Scaled));
}

/// Globals by line, then arguments, then the rest as they come.
static std::pair<unsigned, unsigned> declarationOrder(const Value *Variable)
{
  if (const auto *Global = dyn_cast_or_null<GlobalVariable>(Variable)) {
    SmallVector<DIGlobalVariableExpression *> Descriptions;
    Global->getDebugInfo(Descriptions);
    return {0, Descriptions.empty() ? 0 : Descriptions.front()->getVariable()->getLine()};
  }
  if (const auto *Parameter = dyn_cast_or_null<Argument>(Variable))
    return {1, Parameter->getArgNo()};
  return {2, 0};
}

namespace
{

class Importer
{
public:
  Importer(polly::Scop &S, Purpose For, ImportedScop &Result)
      : S(S), For(For), Result(Result), Region(Result.Region.get())
  {
  }

  bool run();

private:
  bool refuse(std::string Reason, std::string Hint = "");
  std::string claimName(const std::string &Known, const std::string &Generated);
  void nameParameters();
  static isl_id *regionParameter(isl_id *Take, void *User);
  isl_map *inRegionTerms(const isl::map &Map);
  isl_set *inRegionTerms(const isl::set &Set);
  isl_pw_aff *inRegionTerms(const isl::pw_aff &Function);

  fp_loop *addLoop(Loop &L, fp_loop *Parent);
  isl::pw_multi_aff iteratorsOf(const ScopStmt &Statement, const fp_loop *Innermost) const;
  bool beginStatement(ScopStmt &Origin, fp_loop *Parent, const isl::set &Domain);
  bool continuesCurrent(const ScopStmt &Statement, const fp_loop *Parent) const;
  bool addStatement(ScopStmt &Statement);
  bool collectAccess(MemoryAccess &Origin, const isl::map &ToIterators, const isl::set &Domain);
  bool addArrays();
  bool addReference(const Access &A);
  void markReductions();
  void setContext();
  void sortParameters();
  bool assumesIdleLoops() const;

  polly::Scop &S;
  Purpose For;
  ImportedScop &Result;
  fp_region *Region;
  isl::set Known; ///< about the parameters
  SmallVector<RowLength> RowLengths;
  StringSet<> Names;
  DenseMap<isl_id *, std::string> ParameterNames;
  DenseMap<const Loop *, fp_loop *> Loops;
  SmallVector<Iterator> Iterators; ///< by the loop's index
  DenseMap<const MemoryAccess *, fp_statement *> Statements;
  fp_statement *Current = nullptr;
  bool HasStored = false; ///< whether the current statement has written to an array
  DenseMap<const ScopArrayInfo *, fp_array *> Arrays;
  std::deque<Access> Accesses;
};

} // namespace

bool Importer::refuse(std::string Reason, std::string Hint)
{
  Result.Refusal = {std::move(Reason), std::move(Hint)};
  return false;
}

std::string Importer::claimName(const std::string &Known, const std::string &Generated)
{
  return Names.insert(unusedName(Known.empty() ? Generated : Known, Names)).first->getKey().str();
}

void Importer::nameParameters()
{
  for (auto [Index, Parameter] : enumerate(S.parameters()))
    ParameterNames[S.getIdForParam(Parameter).get()] =
        claimName(sizeName(Parameter), "n" + std::to_string(Index + 1));
}

/// A parameter joins the region when it is first used.
isl_id *Importer::regionParameter(isl_id *Take, void *User)
{
  Importer &Self = *static_cast<Importer *>(User);
  isl::id Pollys = isl::manage(Take);
  auto Name = Self.ParameterNames.find(Take);
  if (Name == Self.ParameterNames.end() ||
      !fp_region_add_parameter(Self.Region, Name->second.c_str()))
    return nullptr;
  if (Self.Result.Parameters.size() < Self.Region->parameters.count)
    Self.Result.Parameters.push_back(Pollys);
  return isl_id_alloc(Self.Region->isl, Name->second.c_str(), nullptr);
}

isl_map *Importer::inRegionTerms(const isl::map &Map)
{
  return fp_rename_in_map(substitute(Map, RowLengths).release(), {regionParameter, this});
}

isl_set *Importer::inRegionTerms(const isl::set &Set)
{
  return isl_map_range(inRegionTerms(isl::map::from_range(Set)));
}

isl_pw_aff *Importer::inRegionTerms(const isl::pw_aff &Function)
{
  if (!RowLengths.empty()) {
    isl_set *Graph = inRegionTerms(isl::manage(isl_set_from_pw_aff(Function.copy())));
    return isl::manage(isl_pw_multi_aff_from_set(Graph)).at(0).release();
  }
  return fp_rename_in_function(Function.copy(), {regionParameter, this});
}

fp_loop *Importer::addLoop(Loop &L, fp_loop *Parent)
{
  if (fp_loop *Known = Loops.lookup(&L))
    return Known;
  unsigned Depth = Parent ? Parent->depth + 1 : 0;
  const Iterator &Found = Iterators.emplace_back(findIterator(S, L, Depth));

  StringSet<> Taken = Names;
  for (const fp_loop *Outer = Parent; Outer; Outer = Outer->parent)
    Taken.insert(Outer->name);
  std::string Name =
      unusedName(Found.Name.empty() ? "i" + std::to_string(Depth + 1) : Found.Name, Taken);
  fp_loop *Added = fp_region_add_loop(Region, Parent, Name.c_str(), Found.Step);
  if (Added) {
    Added->position = positionOf(L.getStartLoc());
    Added->may_be_skipped = mayBeSkipped(L);
    Added->lacks_test = lacksTest(L);
    Added->origin = &L;
  }
  return Loops[&L] = Added;
}

/// { Stmt[counters] -> [iterators] }
isl::pw_multi_aff Importer::iteratorsOf(const ScopStmt &Statement, const fp_loop *Innermost) const
{
  unsigned Depth = Statement.getNumIterators();
  isl::space Counters(S.getIslCtx(), 0, Depth);
  isl::pw_multi_aff Values =
      isl::manage(isl_pw_multi_aff_identity_on_domain_space(Counters.copy()));
  for (const fp_loop *L = Innermost; L; L = L->parent) {
    const Iterator &P = Iterators[L->index];
    isl::pw_aff Counter =
        isl::pw_aff::var_on_domain(isl::local_space(Counters), isl::dim::set, L->depth);
    isl::pw_aff Value = P.Start.add_dims(isl::dim::in, Depth - L->depth).add(Counter.scale(P.Step));
    Values = isl::manage(isl_pw_multi_aff_set_pw_aff(Values.release(), L->depth, Value.release()));
  }
  return isl::manage(isl_pw_multi_aff_set_tuple_id(Values.release(), isl_dim_in,
                                                   Statement.getDomainId().release()));
}

bool Importer::beginStatement(ScopStmt &Origin, fp_loop *Parent, const isl::set &Domain)
{
  Current = fp_region_add_statement(Region, Parent, inRegionTerms(Domain));
  HasStored = false;
  if (Current)
    Current->origin = &Origin;
  return Current != nullptr;
}

/// Polly ends a statement where the arms of a ?: meet, before the store of its result.
bool Importer::continuesCurrent(const ScopStmt &Statement, const fp_loop *Parent) const
{
  if (For != Purpose::Report || !Current || HasStored || Current->parent != Parent)
    return false;
  const auto &Previous = *static_cast<const ScopStmt *>(Current->origin);
  return Previous.isRegionStmt() && Previous.getDomain()
                                        .reset_tuple_id()
                                        .is_equal(Statement.getDomain().reset_tuple_id())
                                        .is_true();
}

bool Importer::addStatement(ScopStmt &Statement)
{
  fp_loop *Parent = nullptr;
  for (unsigned D = 0; D < Statement.getNumIterators(); D++) {
    Parent = addLoop(*Statement.getLoopForDimension(D), Parent);
    if (!Parent)
      return refuse("it is more than " + std::to_string(FP_MAX_DEPTH) + " loops deep");
  }
  isl::pw_multi_aff Values = iteratorsOf(Statement, Parent);
  isl::map ToIterators = Values.as_map();
  isl::set Domain =
      Statement.getDomain().apply(ToIterators).gist_params(Known).coalesce().remove_redundancies();
  if (!continuesCurrent(Statement, Parent) && !beginStatement(Statement, Parent, Domain))
    return false;
  for (const Instruction *I : instructionsOf(Statement)) {
    Current->flops += countFlops(*I);
    Current->divisions += latencyOf(*I) == FP_DIVISION_LATENCY;
    Current->instructions++;
    if (Parent && countFlops(*I) && isa<FPMathOperator>(I))
      Parent->threading.may_reorder |= I->hasAllowReassoc();
    if (!Current->position.line)
      Current->position = positionOf(I->getDebugLoc());
  }
  if (For == Purpose::Rewrite)
    Result.Iterators.push_back(
        Values.set_range_tuple(isl::manage(isl_set_get_tuple_id(Current->domain))));

  for (MemoryAccess *A : polly::getAccessesInOrder(Statement)) {
    if (For == Purpose::Report && A->isArrayKind() && HasStored &&
        !beginStatement(Statement, Parent, Domain))
      return false;
    HasStored |= A->isArrayKind() && A->isWrite();
    if (A->isArrayKind() && A->getAccessInstruction() && (A->isWrite() || !Current->position.line))
      Current->position = positionOf(A->getAccessInstruction()->getDebugLoc());
    Statements[A] = Current;
    if (!collectAccess(*A, ToIterators, Domain))
      return false;
  }
  return true;
}

bool Importer::collectAccess(MemoryAccess &Origin, const isl::map &ToIterators,
                             const isl::set &Domain)
{
  isl::map Elements = Origin.getLatestAccessRelation().apply_domain(ToIterators);
  isl::set Instances = Domain.intersect_params(Known).intersect_params(S.getContext());
  isl::map Executed = Elements.intersect_domain(Instances);
  if (Executed.is_empty().is_true())
    return true;
  if (!Origin.isAffine() || !Executed.is_single_valued().is_true())
    return refuse("one access covers several elements, as memset, memcpy and vector code do",
                  "give each array one element type, and use IR that has not been vectorised");
  // Prefer one plain function. Where the rest of the relation differs from it, nothing runs.
  isl::multi_aff Function = isl::manage(fp_affine_function(Elements.get()));
  if (Function.is_null())
    Function = isl::manage(fp_affine_function(Executed.get()));
  if (!Function.is_null())
    Elements =
        isl::map::from_multi_aff(Function).intersect_domain(Executed.domain().gist(Instances));
  Accesses.push_back(
      {&Origin, Domain, isl::manage(isl_map_reset_tuple_id(Elements.release(), isl_dim_out))});
  return true;
}

static bool isTemporary(polly::Scop &S, const ScopArrayInfo &Array)
{
  auto *Definition = dyn_cast_or_null<Instruction>(Array.getBasePtr());
  return Array.isPHIKind() ||
         (Array.isValueKind() && Definition && S.contains(Definition) && !S.isEscaping(Definition));
}

/// Return the phi that always holds the value in "Array" too, as that of a sum does after its loop.
static const ScopArrayInfo *phiWithValue(polly::Scop &S, const ScopArrayInfo &Array,
                                         ArrayRef<Access *> Uses)
{
  const auto *Write = find_if(Uses, [](const Access *A) { return A->Origin->isWrite(); });
  if (!Array.isValueKind() || !isTemporary(S, Array) || Write == Uses.end())
    return nullptr;
  ScopStmt &Statement = *(*Write)->Origin->getStatement();
  const Loop *L = Statement.getSurroundingLoop();
  if (!L || !Statement.isBlockStmt() || Statement.getBasicBlock() != L->getLoopLatch() ||
      L->getExitingBlock() != L->getLoopLatch())
    return nullptr;
  for (const MemoryAccess *Other : Statement)
    if (Other->isWrite() && Other->isLatestPHIKind() && Other->getIncoming().size() == 1 &&
        Other->getIncoming()[0].second == Array.getBasePtr() &&
        cast<PHINode>(Other->getLatestScopArrayInfo()->getBasePtr())->getParent() ==
            L->getHeader() &&
        all_of(Uses, [&](const Access *A) {
          return A == *Write || !L->contains(A->Origin->getStatement()->getEntryBlock());
        }))
      return Other->getLatestScopArrayInfo();
  return nullptr;
}

bool Importer::addArrays()
{
  MapVector<const ScopArrayInfo *, SmallVector<Access *>> Uses;
  for (Access &A : Accesses)
    Uses[A.Origin->getLatestScopArrayInfo()].push_back(&A);
  auto Sorted = Uses.takeVector();
  stable_sort(Sorted, [](const auto &Left, const auto &Right) {
    return declarationOrder(Left.first->getBasePtr()) < declarationOrder(Right.first->getBasePtr());
  });
  for (const fp_loop *L : ArrayRef(Region->loops.items, Region->loops.count))
    Names.insert(L->name);

  isl::set Overflows = isl::set::empty(S.getParamSpace());
  SmallVector<std::pair<const ScopArrayInfo *, const ScopArrayInfo *>> Twins;
  for (const auto &[Array, Own] : Sorted) {
    if (!Array->isArrayKind() && all_of(Own, [](const Access *A) { return A->Origin->isRead(); }))
      continue;
    // As one scalar, the two share a buffer.
    if (const ScopArrayInfo *Phi =
            For == Purpose::Rewrite ? phiWithValue(S, *Array, Own) : nullptr) {
      Twins.emplace_back(Array, Phi);
      continue;
    }
    Shape Found = recoverShape(S, *Array, Own);
    Overflows = Overflows.unite(Found.Overflows).coalesce();
    std::string Variable = variableName(Array->getBasePtr());
    std::string Name = claimName(
        Variable, Array->isArrayKind() ? "array" + std::to_string(Region->arrays.count + 1)
                                       : "scalar" + std::to_string(Region->scalars.count + 1));
    fp_array *Added = fp_region_add_array(Region, Name.c_str(), Array->getElemSizeInBytes(),
                                          Found.Extents.size());
    if (!Added)
      return refuse(Name + " has more than " + std::to_string(FP_MAX_RANK) + " dimensions");
    for (auto [D, Extent] : enumerate(Found.Extents))
      Added->extents[D] = Extent.is_null() ? nullptr : inRegionTerms(Extent);
    Added->variable =
        Variable.empty() ? nullptr : fp_arena_printf(&Region->arena, "%s", Variable.c_str());
    Added->is_floating = Array->getElementType()->isFloatingPointTy();
    Added->is_temporary = isTemporary(S, *Array);
    Added->origin = const_cast<ScopArrayInfo *>(Array);
    Arrays[Array] = Added;
  }
  for (auto [Value, Phi] : Twins)
    Arrays[Value] = Arrays.lookup(Phi);
  Result.Assumed = avoiding(S, Overflows);
  return true;
}

bool Importer::addReference(const Access &A)
{
  fp_array *Array = Arrays.lookup(A.Origin->getLatestScopArrayInfo());
  if (!Array)
    return true;
  const ScopStmt &Origin = *A.Origin->getStatement();
  fp_statement *Statement = Statements.lookup(A.Origin);
  isl_map *Elements = inRegionTerms(A.Elements);
  const char *Text = Array->rank
                         ? fp_access_text(Array->name, Elements, Statement->domain, &Region->arena)
                         : Array->name;
  fp_reference *Added = fp_region_add_reference(
      Region, Statement, Array, A.Origin->isRead() ? FP_READ : FP_WRITE, Text, Elements);
  if (!Added)
    return false;
  const Instruction *I = A.Origin->getAccessInstruction();
  if (I && I->getDebugLoc())
    Added->position = positionOf(I->getDebugLoc());
  Added->is_conditional =
      A.Origin->isMayWrite() || (Origin.isRegionStmt() && A.Origin->isOriginalArrayKind() && I &&
                                 I->getParent() != Origin.getEntryBlock());
  if (A.Origin->isRead() && A.Origin->getAccessValue()) {
    Added->latency = latencyFrom(*A.Origin->getAccessValue(), Origin);
    Added->is_scaled = Array->rank && isScaled(*A.Origin->getAccessValue(), *Origin.getParent());
  }
  Added->origin = A.Origin;
  return true;
}

/// The load and the store of an update must be in one statement, and still what they were.
void Importer::markReductions()
{
  ArrayRef<fp_reference *> All(Region->references.items, Region->references.count);
  auto Origin = [](const fp_reference *Each) { return static_cast<MemoryAccess *>(Each->origin); };
  for (fp_reference *Write : All) {
    auto *Store = dyn_cast_or_null<StoreInst>(Origin(Write)->getAccessInstruction());
    Update Found = Store && Origin(Write)->isOriginalArrayKind() ? findUpdate(*Store) : Update();
    for (fp_reference *Read :
         ArrayRef(Write->statement->references.items, Write->statement->references.count))
      if (Found.Kind && Origin(Read)->isOriginalArrayKind() &&
          Origin(Read)->getAccessInstruction() == Found.Load && fp_is_same_access(Read, Write))
        Read->reduction = Write->reduction = Found.Kind;
  }
}

void Importer::setContext()
{
  isl::set Valid = Result.Assumed.intersect_params(Known);
  if (!RowLengths.empty())
    Valid = substitute(isl::map::from_range(isl::manage(isl_set_from_params(Valid.release()))),
                       RowLengths)
                .range()
                .params();
  for (isl_size P = isl_set_dim(Valid.get(), isl_dim_param); P-- > 0;) {
    isl::id Parameter = Valid.get_dim_id(isl::dim::param, P);
    if (none_of(Result.Parameters,
                [&](const isl::id &Used) { return Used.get() == Parameter.get(); }))
      Valid = Valid.project_out(isl::dim::param, P, 1);
  }
  isl_set_free(Region->context);
  Region->context =
      isl_set_params(inRegionTerms(isl::manage(isl_set_from_params(Valid.coalesce().release()))));
}

/// Formulas list their terms in the order of the parameters.
void Importer::sortParameters()
{
  auto Order = [](const isl::id &Id) {
    const auto *Size = dyn_cast<SCEVUnknown>(static_cast<const SCEV *>(Id.get_user()));
    return declarationOrder(Size ? Size->getValue() : nullptr);
  };
  stable_sort(Result.Parameters, [&](const isl::id &Left, const isl::id &Right) {
    return Order(Left) < Order(Right);
  });
  for (auto [Index, Id] : enumerate(Result.Parameters))
    Region->parameters.items[Index].name =
        fp_arena_printf(&Region->arena, "%s", ParameterNames[Id.get()].c_str());
}

/// Whether the context admits only sizes at which nothing is left to report. With hidden row
/// lengths, Polly could not see that for any statement.
bool Importer::assumesIdleLoops() const
{
  ArrayRef<fp_statement *> All(Region->statements.items, Region->statements.count);
  auto IsIdle = [&](const fp_statement *Each) {
    return isl::manage_copy(Each->domain)
        .intersect_params(isl::manage_copy(Region->context))
        .is_empty()
        .is_true();
  };
  return RowLengths.empty() ? all_of(All, IsIdle) : any_of(All, IsIdle);
}

bool Importer::run()
{
  Known = knownParameters(S);
  if (For == Purpose::Report)
    RowLengths = findRowLengths(S);
  nameParameters();
  if (!all_of(statementsInOrder(S), [&](ScopStmt *Each) { return addStatement(*Each); }))
    return false;
  if (!Region->loops.count)
    return refuse("it has no effect on memory");
  if (!addArrays() || !all_of(Accesses, [&](const Access &A) { return addReference(A); }))
    return false;
  if (For == Purpose::Rewrite)
    markReductions();
  setContext();
  sortParameters();
  if (!fp_region_finish(Region))
    return false;
  return For != Purpose::Report || !assumesIdleLoops() ||
         refuse("its subscripts stay in their rows only at sizes where a loop is empty",
                "write a flat subscript as row * length + column");
}

static DebugLoc firstLoopLocation(const polly::Scop &S)
{
  for (const ScopStmt *Statement : statementsInOrder(S))
    if (Statement->getNumIterators())
      return Statement->getLoopForDimension(0)->getStartLoc();
  return {};
}

ImportedScop importScop(polly::Scop &S, const Function &Original, Purpose For)
{
  isl_ctx *Isl = S.getIslCtx().get();
  DebugLoc Start = firstLoopLocation(S);
  ImportedScop Result;
  Result.Region.reset(fp_region_new(Isl, functionName(Original).c_str(),
                                    fileName(Original, Start).c_str(), positionOf(Start)));
  fp_budget Budget = fp_budget_begin(Isl, ImportOperations);
  bool IsDone = Result.Region && Importer(S, For, Result).run();
  if (!fp_budget_end(Budget) || (!IsDone && Result.Refusal.Reason.empty()))
    Result.Refusal = {"its bounds and subscripts are too complex",
                      "split the nest into smaller ones"};
  if (!Result.Refusal.Reason.empty())
    Result.Region.reset();
  return Result;
}

} // namespace footprint
