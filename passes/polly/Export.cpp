#include "passes/polly/Export.h"

#include "passes/polly/Alignment.h"
#include "passes/polly/Buffers.h"
#include "passes/polly/MaskedLoads.h"
#include "passes/polly/Overflow.h"
#include "passes/polly/PollyPhases.h"
#include "passes/polly/RegisterTiles.h"
#include "passes/polly/Scops.h"
#include "passes/polly/SizeTest.h"
#include "passes/prepare/Reductions.h"
#include "passes/rounding/Pinning.h"
#include "passes/support/Expose.h"
#include "passes/support/LoopProperties.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopRotation.h>
#include <llvm/Transforms/Scalar/LoopSimplifyCFG.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <polly/CodeGen/CodeGeneration.h>
#include <polly/CodeGen/IslAst.h>

using namespace llvm;

namespace footprint
{

/// On the loops that a plan marks for vectorising, until markParallel replaces it.
static constexpr StringLiteral VectorLoop = "footprint.vector";
/// The vectoriser overrates gathers and scatters, and skips a loop that says it is done.
static constexpr StringLiteral ScalarLoop = "llvm.loop.isvectorized";
static constexpr StringLiteral UnrolledLoop = "llvm.loop.unroll.full";

namespace
{

/// Restates a plan over Polly's statements and parameters.
class Translator
{
public:
  explicit Translator(const ImportedScop &Imported);

  /// Give "S" the plan's buffers, copies and redirections. Call it before "schedule".
  bool addBuffers(polly::Scop &S, const fp_plan &Plan);
  isl::schedule schedule(const polly::Scop &S, const fp_plan &Plan) const;
  isl::set guard(const fp_plan &Plan) const;

private:
  isl::map withPollyParameters(isl_map *Keep) const;

  const ImportedScop &Imported;
  fp_renaming Parameters;
  isl::union_pw_multi_aff Iterators; ///< { Stmt[counters] -> S[iterators] }
};

} // namespace

static isl_id *pollyParameter(isl_id *Take, void *User)
{
  const ImportedScop &Imported = *static_cast<const ImportedScop *>(User);
  isl::id Name = isl::manage(Take);
  const fp_region *Region = Imported.Region.get();
  const fp_parameter *Found =
      Take ? fp_region_find_parameter(Region, isl_id_get_name(Take)) : nullptr;
  return Found ? Imported.Parameters[Found - Region->parameters.items].copy() : nullptr;
}

Translator::Translator(const ImportedScop &Imported)
    : Imported(Imported), Parameters{pollyParameter, const_cast<ImportedScop *>(&Imported)},
      Iterators(isl::union_pw_multi_aff::empty(isl::ctx(Imported.Region->isl)))
{
  for (const isl::pw_multi_aff &Own : Imported.Iterators)
    Iterators = Iterators.add_pw_multi_aff(Own);
}

isl::map Translator::withPollyParameters(isl_map *Keep) const
{
  return isl::manage(fp_rename_in_map(isl_map_copy(Keep), Parameters));
}

isl::set Translator::guard(const fp_plan &Plan) const
{
  isl::map Sizes = isl::map::from_range(isl::manage(isl_set_from_params(isl_set_copy(Plan.guard))));
  return withPollyParameters(Sizes.get()).range().params();
}

static const polly::ScopArrayInfo *originOf(const fp_array &Array)
{
  return static_cast<const polly::ScopArrayInfo *>(Array.origin);
}

/// Restate elements of "Array" as Polly has them, which is flat if the import found the rows.
static isl::map inPollyShape(isl::map Elements, const fp_array &Array)
{
  if (Elements.is_null())
    return {};
  if (originOf(Array)->getNumberOfDimensions() != Array.rank)
    Elements = isl::manage(fp_flatten_rows(Elements.release(), &Array));
  return Elements.set_tuple_id(isl::dim::out, originOf(Array)->getBasePtrId());
}

/// Polly makes no new scalars, so one element stands for each.
static std::vector<unsigned> extentsOf(const fp_buffer &Buffer)
{
  return Buffer.rank ? std::vector<unsigned>(Buffer.extents, Buffer.extents + Buffer.rank)
                     : std::vector<unsigned>{1};
}

/// "Elements" in Polly's terms. Those of a buffer that is not in place go to the array "New".
static isl::map inBuffer(const isl::map &Elements, const fp_buffer &Buffer, const isl::id &New)
{
  if (Buffer.is_in_place)
    return inPollyShape(Elements, *Buffer.like);
  isl::map Own =
      Buffer.rank ? Elements : Elements.add_dims(isl::dim::out, 1).fix_si(isl::dim::out, 0, 0);
  return Own.set_tuple_id(isl::dim::out, New);
}

using TypeField = Type *polly::ScopArrayInfo::*;
TypeField memberOf(TypeField); // NOLINT(misc-use-internal-linkage)
template struct Expose<TypeField, &polly::ScopArrayInfo::ElementType>;

/// Copies move an array's element type, which is that of its first access. Others of the same size
/// may have more bits, as __int128 has beside long double, and the x87 alters some integers' bits.
static void widenElementTypes(polly::Scop &S)
{
  const DataLayout &Layout = S.getFunction().getDataLayout();
  auto Capacity = [&](Type *Each) {
    return std::pair(Layout.getTypeSizeInBits(Each).getKnownMinValue(), !Each->isFloatingPointTy());
  };
  for (const polly::ScopStmt &Statement : S)
    for (const polly::MemoryAccess *Access : Statement) {
      auto *Array = const_cast<polly::ScopArrayInfo *>(Access->getLatestScopArrayInfo());
      Type *&Element = Array->*memberOf(TypeField());
      Type *Own = Access->getElementType();
      if (Layout.getTypeAllocSize(Own) == Layout.getTypeAllocSize(Element) &&
          Capacity(Own) > Capacity(Element))
        Element = Own;
    }
}

/// Polly counts a loop from its start, so where j starts at i + 1, the rows of a register tile
/// would reach b[k][j] by different sums. From the new loops' counters, one element has one
/// address.
static void addressFromNewLoops(polly::Scop &S)
{
  for (polly::ScopStmt &Statement : S)
    for (polly::MemoryAccess *Access : Statement)
      if (Access->isOriginalArrayKind() && !Access->hasNewAccessRelation())
        Access->setNewAccessRelation(Access->getLatestAccessRelation());
}

bool Translator::addBuffers(polly::Scop &S, const fp_plan &Plan)
{
  widenElementTypes(S);
  if (fp_has_register_tile(Plan.schedule))
    addressFromNewLoops(S);
  DenseMap<const fp_buffer *, isl::id> Buffers;
  for (const fp_buffer *Buffer : ArrayRef(Plan.buffers.items, Plan.buffers.count))
    Buffers[Buffer] = S.createScopArrayInfo(originOf(*Buffer->like)->getElementType(), Buffer->name,
                                            extentsOf(*Buffer))
                          ->getBasePtrId();

  for (const fp_copy &Copy : ArrayRef(Plan.copies.items, Plan.copies.count)) {
    isl::map From = inPollyShape(withPollyParameters(Copy.from), *Copy.array);
    isl::map To = withPollyParameters(Copy.to).set_tuple_id(isl::dim::out, Buffers[Copy.buffer]);
    isl::set Domain = isl::manage_copy(Copy.domain);
    Domain = withPollyParameters(isl::map::from_range(Domain).get()).range();
    if (From.is_null() || To.is_null() || Domain.is_null())
      return false;
    if (Copy.buffer->is_expansion)
      std::swap(From, To);
    const polly::ScopStmt *Added = S.addScopStmt(From, To, Domain);
    isl_pw_multi_aff *Same =
        isl_pw_multi_aff_identity_on_domain_space(Domain.get_space().release());
    Iterators = Iterators.add_pw_multi_aff(isl::manage(
        isl_pw_multi_aff_set_tuple_id(Same, isl_dim_in, Added->getDomainId().release())));
  }

  for (const fp_redirection &Each : ArrayRef(Plan.redirections.items, Plan.redirections.count)) {
    isl::map Access = inBuffer(withPollyParameters(Each.access), *Each.buffer, Buffers[Each.buffer])
                          .preimage_domain(Imported.Iterators[Each.reference->statement->index]);
    if (Access.is_null())
      return false;
    static_cast<polly::MemoryAccess *>(Each.reference->origin)->setNewAccessRelation(Access);
  }
  return true;
}

/// Polly puts a mark's metadata on the loops just below it.
static isl_id *pollyMark(unsigned Treatment, void *User)
{
  const fp_region &Region = *static_cast<const fp_region *>(User);
  LLVMContext &Context =
      static_cast<const Loop *>(Region.loops.items[0]->origin)->getHeader()->getContext();
  SmallVector<MDNode *, 2> Names;
  for (auto [Bit, Name] : {std::pair{FP_VECTOR_LOOP, VectorLoop},
                           {FP_SCALAR_LOOP, ScalarLoop},
                           {FP_UNROLLED_LOOP, UnrolledLoop},
                           {FP_UNALIASED_LOOP, UnaliasedLoop}})
    if (Treatment & Bit)
      Names.push_back(MDNode::get(Context, MDString::get(Context, Name)));
  MDNode *Properties = makePostTransformationMetadata(Context, nullptr, {}, Names);
  auto Attribute = std::make_unique<polly::BandAttr>(polly::BandAttr{Properties});
  return polly::getIslLoopAttr(Region.isl, Attribute.release()).release();
}

isl::schedule Translator::schedule(const polly::Scop &S, const fp_plan &Plan) const
{
  fp_translation ToPolly = {Imported.Region.get(), &Plan,     Parameters,
                            Iterators.get(),       pollyMark, Imported.Region.get()};
  return isl::manage(fp_translate_schedule(S.getDomains().release(), &ToPolly));
}

/// Polly's no-alias scopes hold within one run of the new code. Declare that, or an enclosing loop
/// that swaps two pointers could be unrolled with the scopes applied across its iterations.
static void declareAliasScopes(ArrayRef<BasicBlock *> NewBlocks)
{
  SetVector<Metadata *> Scopes;
  for (BasicBlock *Block : NewBlocks)
    for (const Instruction &I : *Block)
      if (const MDNode *List = I.getMetadata(LLVMContext::MD_alias_scope))
        Scopes.insert(List->op_begin(), List->op_end());
  BasicBlock *Start = NewBlocks.front();
  IRBuilder<> Builder(Start, Start->getFirstInsertionPt());
  for (Metadata *Scope : Scopes)
    Builder.CreateNoAliasScopeDeclaration(MDNode::get(Start->getContext(), Scope));
}

/// Tell the vectoriser that "L" carries no dependence: it cannot tell rows of unknown length apart.
static void markParallel(const Loop &L)
{
  MDNode *Group = MDNode::getDistinct(L.getHeader()->getContext(), {});
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (isa<LoadInst, StoreInst>(I))
        I.setMetadata(LLVMContext::MD_access_group, Group);
  removeProperty(L, VectorLoop);
  setProperty(L, "llvm.loop.parallel_accesses", {Group});
  // The plan has filled the registers, and a loop unrolled whole would not be vectorised.
  setProperty(L, "llvm.loop.unroll.disable");
}

/// The block before the region branches on the run-time check, to the new code if it holds.
static NewCode findNewCode(const polly::Scop &S)
{
  const DominatorTree &Dominators = *S.getDT();
  const DomTreeNode *Fork = Dominators.getNode(S.getEntry())->getIDom();
  while (Fork->getBlock()->getSingleSuccessor())
    Fork = Fork->getIDom();
  NewCode Code = {cast<BranchInst>(Fork->getBlock()->getTerminator()), {}, nullptr};
  Dominators.getDescendants(Code.Fork->getSuccessor(0), Code.Blocks);
  SmallPtrSet<BasicBlock *, 32> New(from_range, Code.Blocks);
  for (BasicBlock *Block : Code.Blocks)
    if (any_of(successors(Block), [&](BasicBlock *Next) { return !New.contains(Next); }))
      Code.Exiting = Block;
  return Code;
}

/// Polly removes the region's lifetime markers. If a variable kept others, as in another version of
/// the nest, it would be dead in the new code and could share its stack slot.
static void removeOtherLifetimeMarkers(const polly::Scop &S)
{
  SetVector<Instruction *> Outside;
  for (const BasicBlock *Block : S.blocks())
    for (const Instruction &I : *Block)
      if (isa<LifetimeIntrinsic>(I) && isa<AllocaInst>(I.getOperand(0)))
        for (User *Each : I.getOperand(0)->users())
          if (auto *Marker = dyn_cast<LifetimeIntrinsic>(Each); Marker && !S.contains(Marker))
            Outside.insert(Marker);
  for (Instruction *Marker : Outside)
    Marker->eraseFromParent();
}

static bool generateCode(polly::Scop &S, RegionInfo &Regions, polly::IslAstInfo &Ast)
{
  LoopInfo &Loops = *S.getLI();
  DenseMap<const Loop *, MDNode *> OldLoops;
  SmallVector<const Loop *> Fallback;
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    OldLoops[L] = L->getLoopID();
    if (S.contains(L))
      Fallback.push_back(L);
  }
  // Only the plan's buffers have no address yet.
  auto Unplaced = to_vector(make_filter_range(
      S.arrays(), [](const polly::ScopArrayInfo *Array) { return !Array->getBasePtr(); }));
  removeOtherLifetimeMarkers(S);
  Align Sure = sureAlignment(S);
  limitPreloadAlignment(S, Sure);
  if (!polly::runCodeGeneration(S, Regions, Ast))
    return false;

  // Polly forbids vectorising the original loops, but overlapping arrays should lose nothing.
  for (const Loop *L : Fallback) {
    L->setLoopID(OldLoops[L]);
    markFinished(*L);
    setProperty(*L, FallbackLoop);
  }
  for (const Loop *L : Loops.getLoopsInPreorder()) {
    if (OldLoops.contains(L))
      continue;
    markGenerated(*L);
    if (findOptionMDForLoop(L, VectorLoop))
      markParallel(*L);
    else if (findOptionMDForLoop(L, ScalarLoop))
      setProperty(*L, ScalarLoop,
                  {ConstantAsMetadata::get(
                      ConstantInt::get(Type::getInt32Ty(S.getFunction().getContext()), 1))});
  }

  NewCode Code = findNewCode(S);
  if (!Code.Exiting)
    return true;
  limitAlignment(Code.Blocks, Sure);
  pinRounding(Code.Blocks);
  SmallVector<AllocaInst *> Buffers;
  for (const polly::ScopArrayInfo *Array : Unplaced)
    if (auto *Buffer = dyn_cast_or_null<AllocaInst>(Array->getBasePtr());
        Buffer && Buffer->getAllocatedType() != ArrayType::get(Array->getElementType(), 1))
      Buffers.push_back(Buffer);
  addBufferScopes(Buffers, Code);
  declareAliasScopes(Code.Blocks);
  testSizesFirst(*Code.Fork, S, Regions);
  placeBuffers(Buffers, Code, S, Regions);
  return true;
}

/// Polly insists on having dependences, but uses them only to find parallel loops, and they would
/// not know the plan's buffers. With no budget it gives up at once, and takes no loop as parallel.
static polly::DependenceAnalysis::Result unknownDependences(polly::Scop &S)
{
  polly::DependenceAnalysis::Result Dependences = polly::runDependenceAnalysis(S);
  int Budget = exchangeLimit("polly-dependences-computeout", 1);
  Dependences.getDependences(polly::Dependences::AL_Statement);
  exchangeLimit("polly-dependences-computeout", Budget);
  return Dependences;
}

static std::unique_ptr<polly::IslAstInfo> buildAst(polly::Scop &S, const ImportedScop &Imported,
                                                   const fp_plan &Plan,
                                                   polly::DependenceAnalysis::Result &Dependences)
{
  std::unique_ptr<polly::IslAstInfo> Ast;
  runPollyPhase(S.getIslCtx().get(), [&] {
    Translator ToPolly(Imported);
    if (!ToPolly.addBuffers(S, Plan))
      return;
    isl::schedule Schedule = ToPolly.schedule(S, Plan);
    isl::set Guard = Plan.guard ? ToPolly.guard(Plan) : isl::set();
    if (Schedule.is_null() || (Plan.guard && Guard.is_null()))
      return;
    S.addAssumption(polly::INBOUNDS, Imported.Assumed, DebugLoc(), polly::AS_ASSUMPTION, nullptr);
    if (Plan.guard) {
      S.addAssumption(polly::INBOUNDS, Guard, DebugLoc(), polly::AS_ASSUMPTION, nullptr);
      // Sizes at which loops are nearly empty would take most of isl's time, and never get here.
      isl::set Hull = Guard.remove_divs().simple_hull();
      Schedule = isl::manage(
          isl_schedule_insert_context(Schedule.release(), isl_set_from_params(Hull.release())));
    }
    S.setScheduleTree(Schedule);
    S.markAsOptimized();
    // The limits of the parameters' types simplify nothing, and double isl's work.
    // They stay out for the code generator too, which crashes on an access that only they rule out.
    S.setContext(isl::set::universe(S.getContext().get_space()));
    Ast = polly::runIslAstGen(S, Dependences);
  });
  return Ast;
}

/// In another order, a sum could overflow on its way to the same result.
static void letSumsWrap(const fp_region &Region)
{
  for (const fp_reference *Each : ArrayRef(Region.references.items, Region.references.count))
    if (Each->reduction && Each->kind == FP_WRITE)
      for (Instruction *Step :
           findUpdate(*cast<StoreInst>(
                          static_cast<polly::MemoryAccess *>(Each->origin)->getAccessInstruction()))
               .Steps)
        Step->dropPoisonGeneratingAnnotations();
}

std::optional<Rejection> exportPlan(polly::Scop &S, RegionInfo &Regions,
                                    const ImportedScop &Imported, const fp_plan &Plan,
                                    const fp_options &Given)
{
  const Rejection TooComplex = {"the code for its plan is too complex to generate", ""};
  polly::DependenceAnalysis::Result Dependences = unknownDependences(S);
  std::unique_ptr<polly::IslAstInfo> Ast;
  if (std::optional<Rejection> Refusal = runStage(S, Given, /*Share=*/0.5, [&] {
        Ast = buildAst(S, Imported, Plan, Dependences);
        return Ast ? guardAgainstOverflow(S, *Ast) : std::optional(TooComplex);
      }))
    return Refusal;
  if (Plan.reorders_reductions)
    letSumsWrap(*Imported.Region);
  return generateCode(S, Regions, *Ast) ? std::nullopt : std::optional(TooComplex);
}

void cleanUp(Function &F, FunctionAnalysisManager &FAM)
{
  forgetRounding(F);
  FunctionPassManager Passes;
  Passes.addPass(SROAPass(SROAOptions::ModifyCFG));
  Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Passes.addPass(InstCombinePass());
  Passes.addPass(SimplifyCFGPass());
  LoopPassManager LoopPasses;
  LoopPasses.addPass(LoopRotatePass());
  LoopPasses.addPass(LoopSimplifyCFGPass());
  // Before LICM, whose new loads and stores would not say that their loop is parallel.
  LoopPasses.addPass(LoopFullUnrollPass(/*OptLevel=*/2, /*OnlyWhenForced=*/true));
  Passes.addPass(createFunctionToLoopPassAdaptor(std::move(LoopPasses)));
  Passes.addPass(RegisterTilesPass());
  Passes.addPass(EarlyCSEPass(/*UseMemorySSA=*/true));
  Passes.addPass(createFunctionToLoopPassAdaptor(LICMPass(LICMOptions()), /*UseMemorySSA=*/true));
  Passes.addPass(InstCombinePass());
  Passes.addPass(SimplifyCFGPass());
  Passes.run(F, FAM);
  // A request that is left over would be reported to the user as a failed pragma.
  removeFromGenerated(F, UnrolledLoop);
}

} // namespace footprint
