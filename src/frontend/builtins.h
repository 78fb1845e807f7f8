/* Built-in functions: each is a row of one of these tables. */
#pragma once

#include "frontend/formula.h"

typedef struct Builtin Builtin;

/* What a mangled name says of a parameter, or of what it points at. */
typedef struct {
    Type scalar;
    uint32_t lanes;
    bool is_unsigned;
} Declared;

typedef struct {
    Lowering *lowering;
    LLVMValueRef inst;
    const Builtin *row;
    const char *name;
    const Layout *result;
    uint32_t count;
    const Values *arguments;
    const Declared *declared; /* of the first MAX_FORMULA_ARGUMENTS arguments */
} Call;

struct Builtin {
    const char *names;   /* as for words_match */
    const char *formula; /* evaluated for each scalar of the result, unless `lower` does something else with it */
    /* CUDA only: the overloads to declare, such as "i:ii j:jj". See declare_overloads. */
    const char *overloads;
    Values (*lower)(const Call *call);
};

#define ROW(names, formula) {names, formula, nullptr, nullptr}

/* Each table ends with a row that has no names. */
extern const Builtin MATH_BUILTINS[], OPENCL_BUILTINS[], CUDA_BUILTINS[], LLVM_BUILTINS[], ANNOTATION_BUILTINS[];
/* Functions of the CUDA toolkit whose bodies are not used, by mangled name. */
extern const Builtin TOOLKIT_BUILTINS[];

/* A formula whose arguments are scalar `lane` of the call's. A scalar argument serves every lane. */
Formula call_formula(const Call *call, uint32_t lane);
/* Evaluates `text` for each scalar of the result. A comparison gives 1 in a scalar, and all ones in a vector. */
Values call_lanewise(const Call *call, const char *text);
/* The result of a formula as a `type`. */
ValueId call_result(Formula *formula, Operand operand, Type type);

Values lower_printf(const Call *call);
Values lower_memory_copy(const Call *call);

/* The definition of an annotation's macro, or nullptr if `name` is none. */
const char *annotation_macro(Arena *arena, const char *name, Language language, Annotations annotations);
/* What those macros call. */
const char *annotation_declarations(Language language);
