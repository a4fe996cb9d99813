#include "passes/driver/ClangPragmas.h"

#include "passes/support/Pragmas.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Passes/PassBuilder.h>

// As in ClangPlugin.cpp. Calls are bound when they are first made, so only what tables point to is
// listed.
__asm__(".weak _ZN5clang11ASTConsumer21HandleInterestingDeclENS_12DeclGroupRefE\n"
        ".weak _ZN5clang11ASTConsumer24HandleImplicitImportDeclEPNS_10ImportDeclE\n"
        ".weak _ZN5clang11ASTConsumer33HandleTopLevelDeclInObjCContainerENS_12DeclGroupRefE\n"
        ".weak _ZTVN5clang11ASTConsumerE\n"
        ".weak _ZTVN5clang13PragmaHandlerE\n");

using namespace clang;

namespace footprint
{
namespace
{

/// The pragmas above one loop.
struct Request {
  SourceLocation Where;
  std::string Text;
  bool IsReported = false;
};

struct FilePragmas {
  std::vector<Request> Requests;
  llvm::DenseMap<SourceLocation, unsigned> ByKeyword;
};

void report(DiagnosticsEngine &Engine, DiagnosticsEngine::Level Level, SourceLocation Where,
            StringRef Text)
{
  Engine.Report(Where, Engine.getCustomDiagID(Level, "#pragma footprint: %0")) << Text;
}

class Handler : public PragmaHandler
{
public:
  explicit Handler(std::shared_ptr<FilePragmas> Found)
      : PragmaHandler("footprint"), Found(std::move(Found))
  {
  }

  void HandlePragma(Preprocessor &PP, PragmaIntroducer Introducer, Token &) override
  {
    std::string Text = readLine(PP);
    if (!check(PP, Introducer.Loc, Text) ||
        (Waiting && !check(PP, Introducer.Loc, Waiting->Text + Text)))
      return;
    if (!Waiting)
      Waiting = Request{Introducer.Loc, ""};
    Waiting->Text += Text;
    PP.setTokenWatcher([this, &PP](const Token &Next) { watch(PP, Next); });
  }

private:
  /// Macros are expanded in sizes, but not in the names of clauses or on the left of "=".
  static std::string readLine(Preprocessor &PP)
  {
    std::string Text;
    bool IsAssume = false;
    bool IsSize = false;
    int Depth = 0;
    for (Token Next;;) {
      IsSize ? PP.Lex(Next) : PP.LexUnexpandedToken(Next);
      if (Next.isOneOf(tok::eod, tok::eof))
        return Text;
      std::string Spelling = PP.getSpelling(Next);
      Text += Spelling + " ";
      IsAssume = Depth ? IsAssume : Spelling == "assume" || (IsAssume && Next.is(tok::l_paren));
      Depth += int(Next.is(tok::l_paren)) - int(Next.is(tok::r_paren));
      bool StartsName = IsAssume && Depth == 1 && Next.isOneOf(tok::l_paren, tok::comma);
      IsSize = Depth > 0 && !StartsName;
    }
  }

  static bool check(Preprocessor &PP, SourceLocation Where, const std::string &Text)
  {
    fp_arena Arena{};
    fp_pragma Parsed{};
    fp_error Error{};
    bool IsGood = fp_pragma_parse(&Parsed, Text.c_str(), nullptr, &Arena, &Error);
    fp_arena_clear(&Arena);
    if (!IsGood)
      report(PP.getDiagnostics(), DiagnosticsEngine::Error, Where, Error.message);
    return IsGood;
  }

  static bool opensRewrittenNest(const Preprocessor &PP, const Token &Next)
  {
    return Next.is(tok::l_brace) &&
           StringRef(PP.getSourceManager().getCharacterData(Next.getLocation()) + 1)
               .ltrim()
               .starts_with(FP_REWRITTEN_MARK);
  }

  /// Other pragmas may stand between ours and its loop.
  void watch(Preprocessor &PP, const Token &Next)
  {
    if (Next.isOneOf(tok::annot_pragma_openmp, tok::annot_pragma_openmp_end))
      IsInOpenMP = Next.is(tok::annot_pragma_openmp);
    if (!Waiting || IsInOpenMP || Next.isAnnotation())
      return;
    if (Next.isOneOf(tok::kw_for, tok::kw_while, tok::kw_do)) {
      Found->ByKeyword[Next.getLocation()] = Found->Requests.size();
      Found->Requests.push_back(*Waiting);
    } else if (!opensRewrittenNest(PP, Next)) {
      report(PP.getDiagnostics(), DiagnosticsEngine::Error, Waiting->Where,
             "it must be directly above a loop");
    }
    Waiting.reset();
  }

  std::shared_ptr<FilePragmas> Found;
  std::optional<Request> Waiting;
  bool IsInOpenMP = false;
};

class Marker : public ASTConsumer
{
public:
  explicit Marker(std::shared_ptr<FilePragmas> Found) : Found(std::move(Found))
  {
  }

  void Initialize(ASTContext &Given) override
  {
    Context = &Given;
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override
  {
    if (!Found->Requests.empty())
      for (Decl *Each : Group)
        visit(*Each);
    return true;
  }

private:
  void visit(Decl &Declaration)
  {
    auto *Function = dyn_cast<FunctionDecl>(&Declaration);
    if (Function && Function->doesThisDeclarationHaveABody() && !Function->isDependentContext()) {
      Stmt *Body = Function->getBody();
      Variables.assign(Function->param_begin(), Function->param_end());
      if (visit(Body, 0, nullptr))
        for_each(Variables, [&](VarDecl *Variable) { keepName(*Variable); });
    }
    if (auto *Variable = dyn_cast<VarDecl>(&Declaration); Variable && Variable->hasInit()) {
      Stmt *Lambdas = Variable->getInit();
      visit(Lambdas, 0, nullptr);
    }
    if (auto *Scope = dyn_cast<DeclContext>(&Declaration))
      for (Decl *Inner : Scope->decls())
        visit(*Inner);
  }

  /// Mark the loops in "Slot", and return whether there were any. An OpenMP directive owns the
  /// first "Owned" levels of loops, which must stay bare; "Off" is such a loop's request.
  bool visit(Stmt *&Slot, unsigned Owned, const unsigned *Off)
  {
    Stmt *Node = Slot;
    if (auto *Attributed = dyn_cast_or_null<AttributedStmt>(Node);
        Attributed && isLoop(Attributed->getSubStmt()))
      Node = Attributed->getSubStmt();
    if (!Node)
      return false;
    bool IsMarked = false;
    if (isLoop(Node)) {
      auto Own = Found->ByKeyword.find(Node->getBeginLoc());
      const unsigned *Index = Own == Found->ByKeyword.end() ? Off : &Own->second;
      IsMarked = Index && !Owned;
      if (IsMarked)
        mark(Slot, *Node, *Index);
      Off = Index && Owned ? keepOpenMP(Index) : nullptr;
      Owned -= Owned > 0;
    }
    if (auto *Directive = dyn_cast<OMPLoopBasedDirective>(Node))
      Owned = Directive->getLoopsNumber();
    if (auto *Captured = dyn_cast<CapturedStmt>(Node)) {
      Stmt *Outlined = Captured->getCapturedStmt();
      IsMarked |= visit(Outlined, std::max(Owned, unsigned(isLoop(Outlined))), Off);
    }
    if (auto *Declarations = dyn_cast<DeclStmt>(Node))
      for (Decl *Each : Declarations->decls())
        if (auto *Variable = dyn_cast<VarDecl>(Each))
          Variables.push_back(Variable);
    for (Stmt *&Child : Node->children())
      IsMarked |= visit(Child, Owned, Off);
    return IsMarked;
  }

  /// Only "off" can be passed on to the loops inside one that OpenMP owns.
  const unsigned *keepOpenMP(const unsigned *Index)
  {
    Request &Asked = Found->Requests[*Index];
    if (Asked.Text == "off ")
      return Index;
    if (!std::exchange(Asked.IsReported, true))
      report(Context->getDiagnostics(), DiagnosticsEngine::Warning, Asked.Where,
             "it was not applied, because an OpenMP directive owns its loop");
    return nullptr;
  }

  static bool isLoop(const Stmt *Node)
  {
    return isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Node);
  }

  void mark(Stmt *&Slot, Stmt &Loop, unsigned Index) const
  {
    SmallVector<const Attr *> Attributes;
    if (auto *Attributed = dyn_cast<AttributedStmt>(Slot))
      append_range(Attributes, Attributed->getAttrs());
    SourceLocation Where = Loop.getBeginLoc();
    llvm::APInt Tag(Context->getIntWidth(Context->IntTy), FirstPragmaTag + Index);
    Attributes.push_back(LoopHintAttr::CreateImplicit(
        *Context, LoopHintAttr::PipelineInitiationInterval, LoopHintAttr::Numeric,
        IntegerLiteral::Create(*Context, Tag, Context->IntTy, Where)));
    Slot = AttributedStmt::Create(*Context, Where, Attributes, &Loop);
  }

  /// Without -g, nothing else tells the passes which value "assume(n = 9)" means.
  void keepName(VarDecl &Variable) const
  {
    if (Variable.hasLocalStorage() && Variable.getIdentifier())
      Variable.addAttr(AnnotateAttr::CreateImplicit(
          *Context, (NameAnnotation + Variable.getName()).str(), nullptr, 0));
  }

  std::shared_ptr<FilePragmas> Found;
  ASTContext *Context = nullptr;
  SmallVector<VarDecl *> Variables;
};

} // namespace

/// Warnings give the lines of references. As for -Rpass, the object file gets no debug information.
static void trackLines(CompilerInstance &Compiler)
{
  const SourceManager &Sources = Compiler.getSourceManager();
  std::optional<StringRef> Text = Sources.getBufferDataOrNone(Sources.getMainFileID());
  CodeGenOptions &Options = Compiler.getCodeGenOpts();
  if (Text && Text->contains("footprint") &&
      Options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo)
    Options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
}

std::unique_ptr<ASTConsumer> readPragmas(CompilerInstance &Compiler)
{
  if (!Compiler.hasPreprocessor())
    return std::make_unique<ASTConsumer>();
  auto Found = std::make_shared<FilePragmas>();
  Compiler.getPreprocessor().AddPragmaHandler(new Handler(Found));
  trackLines(Compiler);
  Compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back([Found](llvm::PassBuilder &Builder) {
    Builder.registerPipelineStartEPCallback(
        [Found](llvm::ModulePassManager &Passes, llvm::OptimizationLevel) {
          std::vector<std::string> Texts;
          for (const Request &Each : Found->Requests)
            Texts.push_back(Each.Text);
          if (!Texts.empty())
            Passes.addPass(ReceivePragmasPass(std::move(Texts)));
        });
  });
  return std::make_unique<Marker>(Found);
}

} // namespace footprint
