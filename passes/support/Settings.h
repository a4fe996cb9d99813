// The options of one pass, and the machine that they describe.
#ifndef FP_PASSES_SUPPORT_SETTINGS_H
#define FP_PASSES_SUPPORT_SETTINGS_H

#include "passes/support/Core.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/PassManager.h>

#include <optional>
#include <string>

namespace footprint
{

class Settings
{
public:
  /// Each of "Arguments" is "name" or "name=value". An error waits for check().
  explicit Settings(llvm::ArrayRef<std::string> Arguments = {});
  Settings(const Settings &) = delete;
  Settings &operator=(const Settings &) = delete;
  ~Settings();

  /// Return whether the options are good. The first call that finds them bad reports why.
  bool check(llvm::LLVMContext &Context);
  /// The same, and that "M" defines the function that the options name, if they name one.
  bool checkFunction(llvm::Module &M);
  bool selects(const llvm::Function &F) const;
  /// The caches are the options', the host's, or the default for another target. Reports a failure.
  std::optional<fp_machine> machine(const llvm::Module &M);
  /// The same, with the vector registers of F's target.
  std::optional<fp_machine> machineFor(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

  const fp_options *options() const
  {
    return &Options;
  }

  /// Record that a nest with so many references was modelled.
  void noteModelled(size_t References);
  /// Record that a nest used up a stage's budget, however few its references.
  void noteOverrun();
  /// Return a view of the options for rewriting the next function. Once a file has cost much,
  /// budgets shrink: its small nests still fit them, and its large ones are soon given up.
  fp_options optionsToRewrite() const;
  /// Of a nest in the next function. In the end, large ones are not even tried.
  size_t mostReferences() const;

  /// Return whether nothing has said "Text" of that place yet: inlining copies a nest many times.
  bool isNews(const llvm::DebugLoc &Where, llvm::StringRef Text);

private:
  void describeMachine(const std::string &Triple);

  fp_options Options{};
  fp_error Error{};
  std::optional<fp_machine> Machine;
  std::string MachineTriple;
  bool IsReported = false;
  llvm::StringSet<> Said;
  size_t SpentReferences = 0;
};

using SharedSettings = std::shared_ptr<Settings>;

void reportError(llvm::LLVMContext &Context, const llvm::Twine &Message);

} // namespace footprint

#endif
