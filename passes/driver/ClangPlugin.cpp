// clang -fplugin: reads -fplugin-arg-footprint-* and adds the passes to Clang's pipeline.
//
// Linking Clang's library would stop opt from loading the plugin, so the few symbols that this file
// takes from Clang are weak, and it registers itself only where they resolve.
#include "passes/driver/ClangPragmas.h"
#include "passes/driver/Passes.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

__asm__(".weak _ZN4llvm8RegistryIN5clang15PluginASTActionEE4HeadE\n"
        ".weak _ZN4llvm8RegistryIN5clang15PluginASTActionEE4TailE\n"
        ".weak _ZN4llvm8RegistryIN5clang15PluginASTActionEE8add_nodeEPNS3_4nodeE\n"
        ".weak _ZN5clang14FrontendAction13EndSourceFileEv\n"
        ".weak _ZN5clang14FrontendAction22shouldEraseOutputFilesEv\n"
        ".weak _ZN5clang14FrontendActionC2Ev\n"
        ".weak _ZN5clang14FrontendActionD2Ev\n"
        ".weak _ZN5clang17ASTFrontendAction13ExecuteActionEv\n"
        ".weak _ZTVN5clang15PluginASTActionE\n"
        ".weak _ZTVN5clang17ASTFrontendActionE\n");

namespace footprint
{

/// Clang keeps the settings alive for as long as it compiles the file that they are for.
static std::weak_ptr<Settings> CurrentSettings;

SharedSettings clangSettings()
{
  return CurrentSettings.lock();
}

namespace
{

class Action : public clang::PluginASTAction
{
public:
  ActionType getActionType() override
  {
    return AddBeforeMainAction;
  }

  bool ParseArgs(const clang::CompilerInstance &,
                 const std::vector<std::string> &Arguments) override
  {
    Given = std::make_shared<Settings>(Arguments);
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &Compiler,
                                                        llvm::StringRef) override
  {
    CurrentSettings = Given;
    // First, so that its pass runs before the optimiser.
    std::unique_ptr<clang::ASTConsumer> Consumer = readPragmas(Compiler);
    Compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
        [Given = Given](llvm::PassBuilder &Builder) { extendPipelines(Builder, Given); });
    return Consumer;
  }

private:
  SharedSettings Given;
};

} // namespace

extern "C" void clangActionAnchor() __asm__("_ZN5clang15PluginASTAction6anchorEv")
    __attribute__((weak));

__attribute__((constructor)) static void registerWithClang()
{
  if (clangActionAnchor)
    static clang::FrontendPluginRegistry::Add<Action> Entry("footprint",
                                                            "optimise loop nests for the cache");
}

} // namespace footprint
