#include "c/source/referents.h"

#include "c/source/origin.h"

enum { TYPE_RADIX = 257 };

static unsigned type_code(CXType type)
{
  type = clang_getCanonicalType(type);
  fp_type_kind kind = fp_type_of(type).kind;
  if (kind == FP_TYPE_POINTER || kind == FP_TYPE_ARRAY)
    return TYPE_RADIX * type_code(kind == FP_TYPE_POINTER ? clang_getPointeeType(type)
                                                          : clang_getElementType(type));
  if (type.kind == CXType_Enum)
    return type_code(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
  return type.kind + (TYPE_RADIX * (unsigned)clang_Type_getSizeOf(type));
}

static void evaluate(fp_referent *referent, CXCursor expression)
{
  CXEvalResult result = clang_Cursor_Evaluate(expression);
  if (!result)
    return;
  referent->has_value = clang_EvalResult_getKind(result) == CXEval_Int;
  referent->value = referent->has_value ? clang_EvalResult_getAsLongLong(result) : 0;
  clang_EvalResult_dispose(result);
}

static fp_referent_kind kind_of(CXCursor declaration)
{
  switch (declaration.kind) {
  case CXCursor_VarDecl:
  case CXCursor_ParmDecl:
    return FP_REFERS_TO_VARIABLE;
  case CXCursor_FunctionDecl:
    return FP_REFERS_TO_FUNCTION;
  case CXCursor_FieldDecl:
    return FP_REFERS_TO_FIELD;
  default:
    return FP_REFERS_TO_OTHER;
  }
}

static fp_referent declared(fp_file *file, CXCursor declaration)
{
  declaration = clang_getCanonicalCursor(declaration);
  fp_referent referent = {.kind = kind_of(declaration),
                          .name = fp_file_string(file, clang_getCursorSpelling(declaration))};
  CXFile place = NULL;
  clang_getExpansionLocation(clang_getCursorLocation(declaration), &place, NULL, NULL,
                             &referent.declared_at);
  if (!place || !clang_File_isEqual(place, file->main))
    referent.file = place ? fp_file_string(file, clang_getFileName(place)) : "";
  if (referent.kind == FP_REFERS_TO_VARIABLE)
    referent.type = type_code(clang_getCursorType(declaration));
  if (declaration.kind == CXCursor_EnumConstantDecl) {
    referent.has_value = true;
    referent.value = clang_getEnumConstantDeclValue(declaration);
  }
  return referent;
}

fp_referent fp_referent_of(fp_file *file, const fp_symbol *symbol)
{
  if (symbol->cursor.kind != CXCursor_MacroDefinition)
    return declared(file, symbol->cursor);
  fp_referent referent = {.kind = FP_REFERS_TO_MACRO, .name = symbol->name};
  evaluate(&referent, symbol->definition->cursor);
  return referent;
}

typedef struct {
  fp_file *file;
  fp_referent_list *list;
} collector;

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data)
{
  (void)parent;
  collector *c = data;
  fp_referent referent = {.kind = FP_REFERS_TO_NUMBER, .name = ""};
  switch (cursor.kind) {
  case CXCursor_DeclRefExpr:
  case CXCursor_MemberRefExpr:
  case CXCursor_TypeRef:
  case CXCursor_VarDecl:
    referent = declared(c->file, clang_getCursorReferenced(cursor));
    break;
  case CXCursor_ParenExpr:
    if (clang_Location_isFromMainFile(clang_getCursorLocation(cursor)) &&
        !fp_starts_in_macro(&(fp_syntax){.cursor = cursor}))
      return CXChildVisit_Recurse;
    referent.kind = FP_REFERS_TO_MACRO;
    evaluate(&referent, cursor);
    break;
  case CXCursor_IntegerLiteral:
  case CXCursor_UnaryExpr:
    evaluate(&referent, cursor);
    break;
  default:
    return CXChildVisit_Recurse;
  }
  clang_getFileLocation(clang_getCursorLocation(cursor), NULL, NULL, NULL, &referent.offset);
  FP_PUSH(&c->file->arena, *c->list, referent);
  return CXChildVisit_Recurse;
}

void fp_add_referents(fp_file *file, CXCursor cursor, fp_referent_list *list)
{
  collector c = {file, list};
  collect(cursor, cursor, &c);
  fp_visit_children(cursor, collect, &c);
}
