#include "passes/rounding/ConstantFlow.h"

#include "passes/rounding/Contraction.h"
#include "passes/rounding/Pinning.h"
#include "passes/rounding/Rounding.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <cmath>

extern "C" {
#include "optimize/constants/flow.h"
}

using namespace llvm;

namespace footprint
{

static constexpr StringLiteral WaitingMark = "footprint-waits";

static fp_flow_type typeOf(const Type &Held)
{
  if (Held.isArrayTy())
    return typeOf(*Held.getArrayElementType());
  if (Held.isStructTy())
    return FP_FLOW_STRUCTURE;
  return Held.isFPOrFPVectorTy() ? FP_FLOW_FLOATING : FP_FLOW_INTEGER;
}

static bool mayFuse(const Instruction &I)
{
  return isa<FPMathOperator>(I) && I.hasAllowContract() && !I.hasAllowReassoc();
}

namespace
{

/// Describes functions as a front end left them, with their variables in memory.
class Reader
{
public:
  Reader(fp_constant_flow *Flow, FunctionAnalysisManager &FAM) : Flow(Flow), FAM(FAM)
  {
  }
  fp_flow_function *functionOf(const Function *F);
  void read(Function &F);

private:
  fp_flow_value valueOf(const Value *V);
  fp_flow_variable *variableAt(const Value *Address);
  fp_flow_place placeOf(const Value *Address, const Type *Accessed = nullptr);
  void noteAddresses(const Instruction &I, bool IsLent);
  fp_flow_value ofOperands(const Instruction &I, unsigned Count);
  fp_flow_value ofMultiplyAdd(Instruction &I);
  fp_flow_value ofCall(CallBase &Call);
  fp_flow_value ofAccess(const Instruction &I);
  fp_flow_value conditionOf(Instruction &Choice);
  fp_flow_value ofInstruction(Instruction &I);
  void readBlocks(const Loop *L);

  fp_constant_flow *Flow;
  FunctionAnalysisManager &FAM;
  DenseMap<const Function *, fp_flow_function *> Functions;
  DenseMap<const Value *, fp_flow_variable *> Variables;
  DenseMap<const Value *, fp_flow_value> Values;
  SmallPtrSet<const Value *, 32> Registers;
  const LoopInfo *Loops = nullptr;
  /// A loop's own blocks, and the headers of the loops in it.
  DenseMap<const Loop *, SmallVector<BasicBlock *>> Blocks;
};

} // namespace

fp_flow_function *Reader::functionOf(const Function *F)
{
  if (!F || F->isDeclaration())
    return nullptr;
  fp_flow_function *&Known = Functions[F];
  fp_flow_linkage Linkage = F->hasLocalLinkage() ? FP_FLOW_PRIVATE : FP_FLOW_PUBLIC;
  if (F->hasFnAttribute(Attribute::NoInline))
    Linkage = FP_FLOW_NEVER_INLINED;
  return Known = Known ? Known : fp_flow_add_function(Flow, F->arg_size(), Linkage);
}

fp_flow_value Reader::valueOf(const Value *V)
{
  if (const auto *Integer = dyn_cast<ConstantInt>(V))
    return fp_flow_literal(Flow, Integer->getValue().signedRoundToDouble());
  return isa<Constant, AllocaInst>(V) ? fp_flow_literal(Flow, NAN) : Values.lookup(V);
}

fp_flow_variable *Reader::variableAt(const Value *Address)
{
  const Value *Object = getUnderlyingObject(Address);
  if (!isa<AllocaInst, GlobalVariable>(Object))
    return nullptr;
  fp_flow_variable *&Known = Variables[Object];
  if (Known)
    return Known;
  if (const auto *Global = dyn_cast<GlobalVariable>(Object)) {
    Known = fp_flow_add_variable(Flow, FP_FLOW_STATIC);
    if (isTable(*Global))
      fp_flow_initialise(Known, typeOf(*Global->getValueType()), valueOf(Global->getInitializer()));
    return Known;
  }
  if (isAllocaPromotable(cast<AllocaInst>(Object)) &&
      !cast<AllocaInst>(Object)->getAllocatedType()->isAggregateType())
    Registers.insert(Object);
  return Known = fp_flow_add_variable(Flow, Registers.contains(Object) ? FP_FLOW_REGISTER
                                                                       : FP_FLOW_LOCAL);
}

/// Return what "Address" points to, as far as it shows, and whether that is part of a structure.
static std::pair<const Type *, bool> pointeeOf(const Value *Address)
{
  if (const auto *Step = dyn_cast<GEPOperator>(Address))
    return {Step->getResultElementType(),
            typeOf(*Step->getSourceElementType()) == FP_FLOW_STRUCTURE ||
                pointeeOf(Step->getPointerOperand()).second};
  const Type *Held = nullptr;
  if (const auto *Global = dyn_cast<GlobalVariable>(Address))
    Held = Global->getValueType();
  else if (const auto *Local = dyn_cast<AllocaInst>(Address))
    Held = Local->getAllocatedType();
  return {Held, Held && typeOf(*Held) == FP_FLOW_STRUCTURE};
}

/// "Accessed" may be null.
fp_flow_place Reader::placeOf(const Value *Address, const Type *Accessed)
{
  auto [Held, IsInStructure] = pointeeOf(Address);
  Accessed = Accessed ? Accessed : Held;
  fp_flow_type Own = Accessed ? typeOf(*Accessed) : fp_flow_type{FP_FLOW_STRUCTURE};
  return {variableAt(Address), valueOf(Address), IsInStructure ? fp_flow_field(Own) : Own,
          Held && !Held->isAggregateType() && !isa<GEPOperator>(Address)};
}

void Reader::noteAddresses(const Instruction &I, bool IsLent)
{
  const auto *Call = dyn_cast<CallBase>(&I);
  for (const Value *Each : Call ? Call->args() : I.operands()) {
    if (isa<Function>(Each))
      fp_flow_take_address(Flow, functionOf(cast<Function>(Each)));
    else if (Each->getType()->isPointerTy())
      fp_flow_expose(Flow, placeOf(Each), IsLent);
    if (isa<StoreInst>(I))
      break;
  }
}

fp_flow_value Reader::ofOperands(const Instruction &I, unsigned Count)
{
  fp_flow_value All = Count ? valueOf(I.getOperand(0)) : 0;
  for (unsigned Place = 1; Place < Count; Place++)
    All = fp_flow_operation(Flow, All, valueOf(I.getOperand(Place)));
  return All;
}

fp_flow_value Reader::ofMultiplyAdd(Instruction &I)
{
  if (!I.hasAllowReassoc() && !isExactFactor(*I.getOperand(0)) && !isExactFactor(*I.getOperand(1)))
    fp_flow_use_value(Flow, FP_FLOW_FOLDED, ofOperands(I, 2), &I);
  if (!I.hasAllowReassoc() &&
      FAM.getResult<TargetIRAnalysis>(*I.getFunction()).enableOrderedReductions())
    fp_flow_use_parameters(Flow, &I);
  return ofOperands(I, 3);
}

fp_flow_value Reader::ofCall(CallBase &Call)
{
  fp_flow_function *Callee = functionOf(Call.getCalledFunction());
  noteAddresses(Call, Callee != nullptr);
  if (Callee || Call.isIndirectCall()) {
    for (const Use &Each : Call.args())
      if (!Each->getType()->isPointerTy())
        fp_flow_pass(Flow, Callee, Each.getOperandNo(), valueOf(Each));
    return fp_flow_call(Flow, Callee);
  }
  const auto &Library = FAM.getResult<TargetLibraryAnalysis>(*Call.getFunction());
  if (LibFunc Which = NotLibFunc;
      (!isa<IntrinsicInst>(Call) && !Library.getLibFunc(Call, Which)) ||
      any_of(Call.args(), [](const Value *Each) { return Each->getType()->isPointerTy(); }))
    return 0;
  fp_flow_value All = ofOperands(Call, Call.arg_size());
  if (isInexact(Call, Library)) {
    fp_flow_use_value(Flow, FP_FLOW_FOLDED, All, &Call);
    for (const Value *Each : Call.args())
      if (isPowerCall(Call, Library))
        fp_flow_use_value(Flow, FP_FLOW_FOLDED, valueOf(Each), &Call);
  }
  return All;
}

/// A pointer in memory counts as fixed wherever its place is.
fp_flow_value Reader::ofAccess(const Instruction &I)
{
  const Value *Address = getLoadStorePointerOperand(&I);
  fp_flow_place Place = placeOf(Address, getLoadStoreType(&I));
  if (isa<StoreInst>(I))
    noteAddresses(I, /*IsLent=*/false);
  if (getLoadStoreType(&I)->isPointerTy() && !Registers.contains(Address))
    return Place.address;
  if (isa<LoadInst>(I))
    return I.isVolatile() ? 0 : fp_flow_load(Flow, Place);
  fp_flow_store(Flow, Place, valueOf(I.getOperand(0)));
  return 0;
}

fp_flow_value Reader::conditionOf(Instruction &Choice)
{
  if (isa<SelectInst>(Choice))
    return valueOf(Choice.getOperand(0));
  const auto &Dominators = FAM.getResult<DominatorTreeAnalysis>(*Choice.getFunction());
  const Instruction *Fork = Dominators[Choice.getParent()]->getIDom()->getBlock()->getTerminator();
  return Fork->getNumOperands() ? valueOf(Fork->getOperand(0)) : 0;
}

fp_flow_value Reader::ofInstruction(Instruction &I)
{
  if (isa<LoadInst, StoreInst>(I))
    return ofAccess(I);
  if (const auto *Copy = dyn_cast<MemTransferInst>(&I))
    fp_flow_store(Flow, placeOf(Copy->getDest()), fp_flow_load(Flow, placeOf(Copy->getSource())));
  else if (isa<LifetimeIntrinsic>(I))
    fp_flow_declare(Flow, variableAt(I.getOperand(0)));
  if (isa<MemIntrinsic, LifetimeIntrinsic>(I))
    return 0;
  if (isMultiplyAdd(I))
    return ofMultiplyAdd(I);
  if (auto *Call = dyn_cast<CallBase>(&I)) {
    fp_flow_value Result = ofCall(*Call);
    return I.getType()->isPointerTy() ? fp_flow_literal(Flow, NAN) : Result;
  }
  if (!isa<GetElementPtrInst, CmpInst>(I))
    noteAddresses(I, /*IsLent=*/false);
  if (isa<PtrToIntInst>(I))
    return 0;
  if (mayFuse(I) && isProduct(I)) {
    fp_flow_use_parameters(Flow, &I);
    return fp_flow_product(Flow, valueOf(I.getOperand(0)), valueOf(I.getOperand(1)));
  }
  const Loop *L = Loops->getLoopFor(I.getParent());
  fp_flow_value Any = 0;
  for (const Value *Each : drop_begin(I.operands(), isa<SelectInst>(I) ? 1 : 0))
    if (isa<ReturnInst>(I))
      fp_flow_return(Flow, valueOf(Each));
    else if (mayFuse(I) && isSum(I))
      fp_flow_use_value(Flow, FP_FLOW_ADDED, valueOf(Each), &I);
    else if (isa<ICmpInst>(I) && L && Each->getType()->isIntegerTy() &&
             L->isLoopExiting(I.getParent()))
      fp_flow_bound(Flow, valueOf(Each));
    else if (isa<SelectInst, InsertValueInst>(I) ||
             (isa<PHINode>(I) && !Loops->isLoopHeader(I.getParent())))
      Any = fp_flow_either(Flow, Any, valueOf(Each));
  if (isa<PHINode, SelectInst>(I))
    return fp_flow_choice(Flow, Any, conditionOf(I));
  return Any ? Any : ofOperands(I, I.getNumOperands());
}

void Reader::readBlocks(const Loop *L)
{
  for (BasicBlock *Block : Blocks.lookup(L)) {
    if (const Loop *Inner = Loops->getLoopFor(Block); Inner != L) {
      fp_flow_begin_loop(Flow);
      readBlocks(Inner);
      fp_flow_end_loop(Flow);
      continue;
    }
    for (Instruction &I : *Block)
      if (fp_flow_value Own = ofInstruction(I))
        Values[&I] = Own;
  }
}

void Reader::read(Function &F)
{
  Loops = &FAM.getResult<LoopAnalysis>(F);
  Blocks.clear();
  Values.clear();
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    const Loop *L = Loops->getLoopFor(Block);
    Blocks[L].push_back(Block);
    if (Loops->isLoopHeader(Block))
      Blocks[L->getParentLoop()].push_back(Block);
  }
  fp_flow_begin_function(Flow, functionOf(&F));
  for (const Argument &Each : F.args())
    Values[&Each] = Each.getType()->isPointerTy()
                        ? fp_flow_literal(Flow, NAN)
                        : fp_flow_parameter(Flow, Each.getArgNo(), !Each.getType()->isIntegerTy());
  readBlocks(nullptr);
}

PreservedAnalyses ConstantFlowPass::run(Module &M, ModuleAnalysisManager &MAM)
{
  auto &FAM = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  auto Defined = make_filter_range(M, [](const Function &F) { return !F.isDeclaration(); });
  auto HasLoop = [&](Function &F) {
    return F.size() > 2 && !FAM.getResult<LoopAnalysis>(F).empty();
  };
  fp_arena Arena = {};
  scope_exit Free([&] { fp_arena_clear(&Arena); });
  fp_constant_flow *Flow = any_of(Defined, HasLoop) ? fp_constant_flow_new(&Arena) : nullptr;
  if (!Flow)
    return PreservedAnalyses::all();
  Reader Read(Flow, FAM);
  for (Function &F : Defined)
    Read.read(F);
  fp_constant_flow_solve(Flow);
  for (Function &F : Defined) {
    fp_rounding_risks Risks =
        Arena.failed ? fp_rounding_risks{&F, &F, &F} : fp_rounding_risks_of(Read.functionOf(&F));
    if (Risks.folded || Risks.fused || Risks.behind_barrier)
      F.addFnAttr(WaitingMark);
  }
  return PreservedAnalyses::all();
}

bool takeWaitingMark(Function &F)
{
  bool IsMarked = F.hasFnAttribute(WaitingMark);
  if (IsMarked)
    F.removeFnAttr(WaitingMark);
  return IsMarked;
}

} // namespace footprint
