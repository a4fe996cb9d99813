#include "passes/support/Names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace footprint
{

static bool namesWholeValue(const DbgVariableRecord &Record)
{
  return !Record.getVariable()->isArtificial() && Record.getExpression()->getNumElements() == 0;
}

const DbgVariableRecord *firstAssignment(const BasicBlock &Block,
                                         function_ref<bool(Value *)> IsWanted)
{
  for (const Instruction &I : Block)
    for (const DbgVariableRecord &Record : filterDbgVars(I.getDbgRecordRange()))
      if (namesWholeValue(Record) && Record.getValue() && IsWanted(Record.getValue()))
        return &Record;
  return nullptr;
}

static StringRef debugName(Value *V)
{
  if (const auto *I = dyn_cast<Instruction>(V))
    if (const auto *Own = firstAssignment(*I->getParent(), [&](Value *Each) { return Each == V; }))
      return Own->getVariable()->getName();
  if (auto *Global = dyn_cast<GlobalVariable>(V)) {
    SmallVector<DIGlobalVariableExpression *> Descriptions;
    Global->getDebugInfo(Descriptions);
    return Descriptions.empty() ? "" : Descriptions.front()->getVariable()->getName();
  }
  SmallVector<DbgVariableRecord *> Records;
  findDbgUsers(V, Records);
  // Of the variables that hold a value, the one declared first is the one the others copy.
  const DILocalVariable *First = nullptr;
  for (const DbgVariableRecord *Record : Records) {
    const DILocalVariable *Variable = Record->getVariable();
    if (namesWholeValue(*Record) && (!First || Variable->getLine() < First->getLine()))
      First = Variable;
  }
  return First ? First->getName() : "";
}

bool hasDebugName(Value *V)
{
  return !debugName(V).empty();
}

std::string identifier(StringRef Text)
{
  std::string Name = Text.str();
  for (char &C : Name)
    if (isASCII(C) && !isAlnum(C))
      C = '_';
  return Name.empty() || isDigit(Name.front()) ? "" : Name;
}

std::string variableName(Value *V)
{
  if (StringRef Name = debugName(V); !Name.empty())
    return identifier(Name);
  if (isa<LoadInst, CastInst>(V))
    return variableName(cast<Instruction>(V)->getOperand(0));
  // Passes derive names by adding ".something". With ".in" the value is no longer the variable's.
  auto [Stem, Rest] = V->getName().split('.');
  // Clang puts a function's name before those of its static variables.
  if (isa<GlobalVariable>(V) && !Stem.empty() && !Rest.empty() && !isDigit(Rest.front()))
    return identifier(Rest.split('.').first);
  return Stem.starts_with("indvar") || V->getName().contains(".in") ? "" : identifier(Stem);
}

std::string sizeName(const SCEV *Size)
{
  if (const auto *Unknown = dyn_cast<SCEVUnknown>(Size))
    return variableName(Unknown->getValue());
  if (const auto *Cast = dyn_cast<SCEVCastExpr>(Size))
    return sizeName(Cast->getOperand());
  if (!isa<SCEVMulExpr>(Size))
    return "";
  SmallVector<std::string> Factors;
  for (const SCEV *Factor : Size->operands())
    Factors.push_back(sizeName(Factor));
  return is_contained(Factors, "") ? "" : join(Factors, "_times_");
}

std::string unusedName(const std::string &Name, const StringSet<> &Taken)
{
  std::string Candidate = Name;
  for (unsigned Number = 2; Taken.contains(Candidate); Number++)
    Candidate = Name + "_" + utostr(Number);
  return Candidate;
}

std::string functionName(const Function &F)
{
  const DISubprogram *Description = F.getSubprogram();
  return (Description && !Description->getName().empty() ? Description->getName() : F.getName())
      .str();
}

unsigned firstLine(const Function &F)
{
  return F.getSubprogram() ? F.getSubprogram()->getLine() : 0;
}

std::string fileName(const Function &F, const DebugLoc &Location)
{
  return Location ? Location->getFilename().str() : F.getParent()->getSourceFileName();
}

fp_position positionOf(const DebugLoc &Location)
{
  return Location ? fp_position{Location.getLine(), Location.getCol()} : fp_position{};
}

} // namespace footprint
