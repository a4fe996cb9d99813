// Waiting costs little, so this errs further on the safe side than the source route does: in a
// function that may be inlined, whatever is loaded or chosen may be a constant.
#include "passes/rounding/ConstantFlow.h"

#include "passes/rounding/Contraction.h"
#include "passes/rounding/Extremes.h"
#include "passes/rounding/Pinning.h"
#include "passes/rounding/Rounding.h"
#include "passes/support/Attributes.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <cmath>

extern "C" {
#include "optimize/constants/flow.h"
}

using namespace llvm;

namespace footprint
{

static fp_flow_type typeOf(const Type &Held)
{
  if (Held.isPointerTy())
    return FP_FLOW_POINTER;
  if (Held.isFPOrFPVectorTy())
    return FP_FLOW_FLOATING;
  // A small structure is passed as an integer.
  return Held.isIntegerTy() && !Held.isIntegerTy(64) ? FP_FLOW_INTEGER : FP_FLOW_NUMBER;
}

static bool mayFuse(const Instruction &I)
{
  return isa<FPMathOperator>(I) && I.hasAllowContract() && !I.hasAllowReassoc();
}

static unsigned exactBits(const Instruction &I)
{
  return std::max(0, I.getType()->getFPMantissaWidth());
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
  fp_flow_value ofConstant(const Constant &C);
  fp_flow_value valueOf(const Value *V);
  fp_flow_value ofOperands(const Instruction &I, fp_flow_operator Operator, unsigned Count);
  fp_flow_value ofMultiplyAdd(Instruction &I);
  fp_flow_value ofUnseenCall(CallBase &Call);
  fp_flow_value ofCall(CallBase &Call);
  fp_flow_value ofAccess(const Instruction &I);
  fp_flow_value ofArithmetic(const Instruction &I);
  fp_flow_value ofInstruction(Instruction &I);
  void readBlocks(const Loop *L);

  fp_constant_flow *Flow;
  FunctionAnalysisManager &FAM;
  DenseMap<const Function *, fp_flow_function *> Functions;
  DenseMap<const Value *, fp_flow_register *> Registers;
  DenseMap<const Value *, fp_flow_value> Values;
  SmallVector<const GlobalVariable *> Tables; ///< whose initialisers are yet to be read
  const LoopInfo *Loops = nullptr;
  const TargetLibraryInfo *Library = nullptr;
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

/// An aggregate stands for all the addresses in it.
fp_flow_value Reader::ofConstant(const Constant &C)
{
  fp_flow_value Own = fp_flow_literal(Flow, NAN);
  if (const auto *Global = dyn_cast<GlobalVariable>(&C)) {
    Own = Values[&C] = fp_flow_add_object(Flow, FP_FLOW_STATIC);
    if (Global->hasInitializer())
      Tables.push_back(Global);
  } else if (const auto *F = dyn_cast<Function>(&C)) {
    fp_flow_take_address(Flow, functionOf(F));
    if (F->isDeclaration() && F->getReturnType()->isFloatingPointTy())
      fp_flow_take_library_address(Flow, F);
  } else if (isa<ConstantAggregate, ConstantExpr, GlobalAlias>(C)) {
    for (const Value *Each : C.operands())
      Own.object = fp_flow_either(Flow, {0, Own.object}, valueOf(Each)).object;
  }
  return Values[&C] = Own;
}

fp_flow_value Reader::valueOf(const Value *V)
{
  if (const auto *Integer = dyn_cast<ConstantInt>(V))
    return fp_flow_literal(Flow, Integer->getValue().signedRoundToDouble());
  if (const auto *Number = dyn_cast<ConstantFP>(V); Number && V->getType()->isDoubleTy())
    return fp_flow_literal(Flow, Number->getValue().convertToDouble());
  return isa<Constant>(V) && !Values.contains(V) ? ofConstant(*cast<Constant>(V))
                                                 : Values.lookup(V);
}

fp_flow_value Reader::ofOperands(const Instruction &I, fp_flow_operator Operator, unsigned Count)
{
  fp_flow_value All = Count ? valueOf(I.getOperand(0)) : fp_flow_unknown(Flow);
  for (unsigned Place = 1; Place < Count; Place++)
    All = fp_flow_operation(Flow, Operator, All, valueOf(I.getOperand(Place)));
  return All;
}

fp_flow_value Reader::ofMultiplyAdd(Instruction &I)
{
  fp_flow_value Product = ofOperands(I, FP_FLOW_PRODUCT, 2);
  if (!I.hasAllowReassoc() && !isExactFactor(*I.getOperand(0)) && !isExactFactor(*I.getOperand(1)))
    fp_flow_use_value(Flow, FP_FLOW_FOLDED, Product, exactBits(I), &I);
  if (!I.hasAllowReassoc() &&
      FAM.getResult<TargetIRAnalysis>(*I.getFunction()).enableOrderedReductions())
    fp_flow_multiply(Flow, &I);
  return fp_flow_operation(Flow, FP_FLOW_SUM, Product, valueOf(I.getOperand(2)));
}

fp_flow_value Reader::ofUnseenCall(CallBase &Call)
{
  LibFunc Which = NotLibFunc;
  bool IsEvaluated = isa<IntrinsicInst>(Call) || Library->getLibFunc(Call, Which);
  fp_flow_value All = fp_flow_literal(Flow, NAN);
  for (const Value *Each : Call.args()) {
    fp_flow_value Own = valueOf(Each);
    fp_flow_escape(Flow, Own);
    if (IsEvaluated && isInexact(Call, *Library) && isPowerCall(Call, *Library))
      fp_flow_use_value(Flow, FP_FLOW_FOLDED, Own, 0, &Call);
    if (choosesZeroByOrder(Call))
      fp_flow_use_value(Flow, FP_FLOW_COMPARED, Own, 0, &Call);
    // As for strcmp, what counts of a pointer is what it points to.
    if (Each->getType()->isPointerTy())
      Own = fp_flow_load(Flow, {Own, FP_FLOW_INTEGER, 0});
    All = fp_flow_operation(Flow, FP_FLOW_OTHER, All, Own);
  }
  if (Call.getType()->isPointerTy())
    return isa<IntrinsicInst>(Call) && Call.arg_size()
               ? valueOf(Call.getArgOperand(0))
               : fp_flow_add_object(Flow, FP_FLOW_ALLOCATED);
  if (!IsEvaluated || Call.arg_empty())
    return fp_flow_unknown(Flow);
  if (isInexact(Call, *Library))
    fp_flow_use_value(Flow, FP_FLOW_FOLDED, All, 0, &Call);
  return All;
}

fp_flow_value Reader::ofCall(CallBase &Call)
{
  if (const auto *Copy = dyn_cast<MemTransferInst>(&Call))
    fp_flow_copy(Flow, valueOf(Copy->getRawDest()), valueOf(Copy->getRawSource()));
  else if (const auto *Fill = dyn_cast<MemSetInst>(&Call))
    fp_flow_store(Flow, {valueOf(Fill->getRawDest()), FP_FLOW_NUMBER, 0},
                  valueOf(Fill->getValue()));
  else if (isa<LifetimeIntrinsic>(Call))
    fp_flow_declare(Flow, Registers.lookup(Call.getOperand(0)));
  if (isa<MemIntrinsic, LifetimeIntrinsic>(Call))
    return {};
  fp_flow_function *Callee =
      functionOf(dyn_cast<Function>(Call.getCalledOperand()->stripPointerCastsAndAliases()));
  if (!Callee && !Call.isIndirectCall())
    return isMultiplyAdd(Call) ? ofMultiplyAdd(Call) : ofUnseenCall(Call);
  for (const Use &Each : Call.args())
    fp_flow_pass(Flow, Callee, Each.getOperandNo(), valueOf(Each));
  return fp_flow_call(Flow, Callee,
                      Call.getType()->isStructTy() ? FP_FLOW_POINTER : typeOf(*Call.getType()));
}

fp_flow_value Reader::ofAccess(const Instruction &I)
{
  const Value *Address = getLoadStorePointerOperand(&I);
  fp_flow_register *Variable = Registers.lookup(Address);
  fp_flow_place Place = {valueOf(Address), typeOf(*getLoadStoreType(&I)), 0};
  if (isa<LoadInst>(I) && I.isVolatile() && !I.getType()->isPointerTy())
    return fp_flow_unknown(Flow);
  if (isa<LoadInst>(I))
    return Variable ? fp_flow_read(Flow, Variable)
                    : fp_flow_given_by_caller(Flow, fp_flow_load(Flow, Place), Place.type);
  if (Variable)
    fp_flow_write(Flow, Variable, valueOf(I.getOperand(0)));
  else
    fp_flow_store(Flow, Place, valueOf(I.getOperand(0)));
  return {};
}

fp_flow_value Reader::ofArithmetic(const Instruction &I)
{
  const Loop *L = Loops->getLoopFor(I.getParent());
  for (const Value *Each : I.operands())
    if (mayFuse(I) && isSum(I))
      fp_flow_use_value(Flow, FP_FLOW_ADDED, valueOf(Each), exactBits(I), &I);
    else if (L && isa<ICmpInst>(I) && Each->getType()->isIntegerTy() &&
             L->isLoopExiting(I.getParent()))
      fp_flow_bound(Flow, valueOf(Each));
    else if (const auto *Step = dyn_cast<ConstantInt>(Each); L && Step && isa<BinaryOperator>(I) &&
                                                             L->isLoopLatch(I.getParent()) &&
                                                             I.getParent()->size() <= 4)
      fp_flow_step(Flow, I.getOpcode() == Instruction::Add ? Step->getValue().signedRoundToDouble()
                                                           : INFINITY);
  if (mayFuse(I) && isProduct(I)) {
    fp_flow_multiply(Flow, &I);
    return ofOperands(I, FP_FLOW_FUSIBLE_PRODUCT, 2);
  }
  if (is_contained<unsigned>({Instruction::Mul, Instruction::FMul}, I.getOpcode()))
    return ofOperands(I, FP_FLOW_PRODUCT, 2);
  bool Adds = isSum(I) ||
              is_contained<unsigned>(
                  {Instruction::Add, Instruction::Sub, Instruction::GetElementPtr}, I.getOpcode());
  return ofOperands(I, Adds ? FP_FLOW_SUM : FP_FLOW_OTHER, I.getNumOperands());
}

fp_flow_value Reader::ofInstruction(Instruction &I)
{
  if (isa<LoadInst, StoreInst>(I))
    return ofAccess(I);
  if (auto *Call = dyn_cast<CallBase>(&I))
    return ofCall(*Call);
  if (const auto *Local = dyn_cast<AllocaInst>(&I)) {
    if (isAllocaPromotable(Local) && !Local->getAllocatedType()->isAggregateType())
      Registers[&I] = fp_flow_add_register(Flow, typeOf(*Local->getAllocatedType()));
    return fp_flow_add_object(Flow, FP_FLOW_LOCAL);
  }
  // The distance between two addresses may be known, but is seldom small.
  if (isa<PtrToIntInst>(I))
    return fp_flow_operation(Flow, FP_FLOW_OTHER, valueOf(I.getOperand(0)),
                             fp_flow_literal(Flow, INFINITY));
  if (isa<ReturnInst>(I) && I.getNumOperands())
    fp_flow_return(Flow, valueOf(I.getOperand(0)));
  if (I.isTerminator())
    return {};
  if (!isa<PHINode, SelectInst, InsertValueInst, InsertElementInst, ShuffleVectorInst>(I))
    return ofArithmetic(I);
  fp_flow_value Any = {};
  for (const Value *Each : drop_begin(I.operands(), isa<SelectInst>(I) ? 1 : 0))
    Any = fp_flow_either(Flow, Any, valueOf(Each));
  Any = fp_flow_given_by_caller(Flow, Any, typeOf(*I.getType()));
  return {isa<PHINode>(I) && Loops->isLoopHeader(I.getParent()) ? 0 : Any.node, Any.object};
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
      if (fp_flow_value Own = ofInstruction(I); Own.node || Own.object)
        Values[&I] = Own;
  }
}

void Reader::read(Function &F)
{
  Loops = &FAM.getResult<LoopAnalysis>(F);
  Library = &FAM.getResult<TargetLibraryAnalysis>(F);
  Blocks.clear();
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    const Loop *L = Loops->getLoopFor(Block);
    Blocks[L].push_back(Block);
    if (Loops->isLoopHeader(Block))
      Blocks[L->getParentLoop()].push_back(Block);
  }
  fp_flow_begin_function(Flow, functionOf(&F));
  for (const Argument &Each : F.args())
    Values[&Each] = fp_flow_parameter(Flow, Each.getArgNo(), typeOf(*Each.getType()));
  readBlocks(nullptr);
  while (!Tables.empty()) {
    const GlobalVariable *Global = Tables.pop_back_val();
    fp_flow_value First = valueOf(Global->getInitializer());
    if (isTable(*Global))
      fp_flow_initialise(Flow, {valueOf(Global), FP_FLOW_NUMBER, 0}, First);
    fp_flow_initialise(Flow, {valueOf(Global), FP_FLOW_POINTER, 0}, First);
  }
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
    fp_rounding_risks Risks = Arena.failed ? fp_rounding_risks{&F, &F, &F, &F}
                                           : fp_rounding_risks_of(Read.functionOf(&F));
    if (Risks.folded || Risks.fused || Risks.summed || Risks.behind_barrier)
      beginWait(F);
  }
  return PreservedAnalyses::all();
}

} // namespace footprint
