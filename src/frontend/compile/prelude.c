/* Writes the prelude. Parsing all of CUDA's would take several times as long as a typical kernel does, so the lean
 * one declares only what the scan found. */
#include <stdlib.h>
#include <string.h>

#include "frontend/builtins.h"
#include "frontend/compile/clang.h"

/* A header, and the names that call for it. One may use those before it. */
static const struct {
    const char *header, *names;
} PARTS[] = {
    {"stdint.h", "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t intptr_t uintptr_t"},
    {"limits.h", "INT_M* UINT_MAX LONG_M* ULONG_MAX LLONG_M* ULLONG_MAX SHRT_M* USHRT_MAX CHAR_* UCHAR_MAX SCHAR_M*"},
    {"float.h", "FLT_* DBL_*"},
    {"math.h", "M_* INFINITY NAN HUGE_VAL*"},
    {"assert.h", "assert"},
    {"prelude/libc.h", "printf memcpy memset malloc free"},
    {"prelude/caching.h", "__ldg __ldc* __ldlu __stc* __stw*"},
    {"prelude/runtime.h",
     "cudaC* cudaD* cudaE* cudaF* cudaG* cudaH* cudaL* cudaM* cudaO* cudaP* cudaRu* cudaSe* cudaSt* "
     "cudaSuccess CUDART_VERSION"},
    {"prelude/textures.h", "texture surface tex1D tex1Dfetch tex2D cudaTexture* cudaSurface*"},
    {"prelude/arrays.h",
     "cudaChannel* cudaCreate* cudaDestroy* cudaResource* cudaTextureDesc cudaMallocArray cudaMalloc3D* "
     "cudaFreeArray cudaMemcpy3D* make_cuda*"},
    {"prelude/more_textures.h", "tex3D* texCubemap tex1DL* tex2DL* tex2DGrad tex2Dgather"},
    {"prelude/surfaces.h", "surf1D* surf2D* surf3D*"},
    {"math_constants.h", "CUDART_*"},
    {"curand_kernel.h", "curandState*"},
    {"cooperative_groups.h", "cooperative_groups"},
};

/* What NVIDIA's samples get from their helper_math.h. Projects bring their own, so each is offered, by a macro that
 * prelude/helpers.h tests, only to a program that does not seem to declare it. */
static const char SCALAR_HELPERS[] = "uint uchar ushort ulong lerp clamp saturate smoothstep";
static const char VECTOR_HELPERS[] =
    "dot cross length normalize reflect fminf fmaxf min max abs fabs floorf floor fracf fmodf";

/* Host code may call these too. */
static const char FOR_HOST_TOO[] = "min max umin umax llmin llmax ullmin ullmax";

static const struct {
    const char *name, *type;
} VECTOR_ELEMENTS[] = {
    {"char", "signed char"},
    {"uchar", "unsigned char"},
    {"short", "short"},
    {"ushort", "unsigned short"},
    {"int", "int"},
    {"uint", "unsigned"},
    {"long", "long"},
    {"ulong", "unsigned long"},
    {"longlong", "long long"},
    {"ulonglong", "unsigned long long"},
    {"float", "float"},
    {"double", "double"},
};

typedef struct {
    Compilation *compilation;
    FILE *out;
    bool everything;
    bool has_vectors;
    bool only_for_host;
} Writer;

static bool is_used(const Writer *writer, const char *name)
{
    return writer->everything || scan_find(&writer->compilation->scan, name, strlen(name));
}

/* What the program seems to declare itself is left to it, unless that has been tried. */
static bool is_withheld(const Writer *writer, const char *name)
{
    Compilation *compilation = writer->compilation;
    const Usage *word = scan_find(&compilation->scan, name, strlen(name));
    bool withheld = word && word->seems_declared && !compilation->all_helpers;
    if (withheld)
        strings_add_once(compilation->arena, &compilation->withheld, arena_strdup(compilation->arena, name));
    return withheld;
}

static bool any_is_used(const Scan *scan, const char *patterns)
{
    for (size_t length; *patterns; patterns += length + (patterns[length] == ' ')) {
        length = strcspn(patterns, " ");
        if (patterns[length - 1] != '*' && scan_find(scan, patterns, length))
            return true;
        for (uint32_t i = 0; patterns[length - 1] == '*' && i < scan->names.count; i++)
            if (scan->names.items[i][0] == *patterns && strncmp(scan->names.items[i], patterns, length - 1) == 0)
                return true;
    }
    return false;
}

/* Copies the next of some words that spaces separate. False at their end. */
static bool next_word(const char **words, char *word, size_t room)
{
    size_t length = strcspn(*words, " ");
    if (!length || length >= room)
        return false;
    memcpy(word, *words, length);
    word[length] = 0;
    *words += length + ((*words)[length] == ' ');
    return true;
}

static const char *write_type(FILE *out, const char *code, char generic)
{
    static const char codes[] = "vbcstijlmxyfdW";
    static const char *const types[] = {
        "void",     "bool",    "char",          "short",     "unsigned short",     "int",
        "unsigned", "long",    "unsigned long", "long long", "unsigned long long", "float",
        "double",   "int = 32"};
    bool is_pointer = *code == 'P', is_const = code[is_pointer] == 'K';
    code += is_pointer + is_const;
    fprintf(out, "%s%s%s", is_const ? "const " : "",
            types[strchr(codes, *code == 'T' || *code == 'F' ? generic : *code) - codes], is_pointer ? " *" : "");
    return code + 1;
}

static void declare(const Writer *writer, const char *name, const char *signature, char generic, bool is_in_libc)
{
    bool for_host =
        !writer->everything && (words_match(FOR_HOST_TOO, name) || is_in_libc) && !is_withheld(writer, name);
    fputs(writer->only_for_host ? "__host__ " : for_host ? "__GP_BOTH " : "__GP_DEVICE ", writer->out);
    signature = write_type(writer->out, signature, generic) + 1;
    fprintf(writer->out, " %s(", name);
    while (*signature) {
        signature = write_type(writer->out, signature, generic);
        fputs(*signature ? ", " : "", writer->out);
    }
    fputs(");\n", writer->out);
}

/* An overload is a result, a colon and the parameters, in the letters of C++ name mangling: v void, b bool, c char,
 * s short, t unsigned short, i int, j unsigned, l long, m unsigned long, x long long, y unsigned long long, f float,
 * d double, P pointer to, K const. W is a width that defaults to 32. A prefix such as `ijf=` lists what T may be. */
static void declare_overloads(const Writer *writer, const char *name, const char *overloads)
{
    char overload[32];
    while (next_word(&overloads, overload, sizeof overload)) {
        const char *equals = strchr(overload, '=');
        for (const char *generic = overload; generic == overload || (equals && generic < equals); generic++)
            declare(writer, name, equals ? equals + 1 : overload, *generic, words_match("abs labs llabs", name));
    }
}

/* `sin` is sinf for float, sin for float and double, and sin in double for any other numbers. */
static void declare_math(const Writer *writer, const char *name, const char *overloads)
{
    char signature[32], single[32];
    next_word(&overloads, signature, sizeof signature);
    snprintf(single, sizeof single, "%.30sf", name);
    if (signature[0] != 'b' && is_used(writer, single))
        declare(writer, single, signature, 'f', true);
    if (!is_used(writer, name))
        return;
    declare(writer, name, signature, 'f', true);
    declare(writer, name, signature, 'd', true);
    if (strspn(signature, "F:") == strlen(signature))
        fprintf(writer->out, "__GP_PROMOTE(%s, %zu)\n", name, strlen(signature) - 2);
    while (next_word(&overloads, signature, sizeof signature))
        declare(writer, name, signature, 'f', true);
}

static void declare_builtins(const Writer *writer, const Builtin *table)
{
    char name[64];
    for (const Builtin *row = table; row->names; row++)
        for (const char *names = row->names; row->overloads && next_word(&names, name, sizeof name);) {
            if (table == MATH_BUILTINS)
                declare_math(writer, name, row->overloads);
            else if (writer->only_for_host ? words_match(FOR_HOST_TOO, name) && !is_withheld(writer, name)
                                           : is_used(writer, name))
                declare_overloads(writer, name, row->overloads);
        }
}

static bool offers(const Writer *writer, const char *helper)
{
    bool is_named = scan_find(&writer->compilation->scan, helper, strlen(helper)) || strcmp(helper, "operator") == 0;
    return is_named && !is_withheld(writer, helper);
}

static bool offer_helpers(Writer *writer, const char *names)
{
    char name[32];
    bool any = false;
    while (next_word(&names, name, sizeof name))
        if (offers(writer, name)) {
            fprintf(writer->out, "#define __GP_OFFER_%s\n", name);
            any = true;
        }
    return any;
}

static void declare_vectors(Writer *writer)
{
    for (size_t i = 0; i < COUNT_OF(VECTOR_ELEMENTS); i++)
        for (unsigned lanes = 1; lanes <= 4; lanes++) {
            char maker[32];
            snprintf(maker, sizeof maker, "make_%s%u", VECTOR_ELEMENTS[i].name, lanes);
            const char *name = maker + strlen("make_");
            if (!is_used(writer, name) && !is_used(writer, maker))
                continue;
            if (!writer->has_vectors)
                fputs("#include <prelude/vectors.h>\n", writer->out);
            writer->has_vectors = true;
            if (strcmp(name, "uint3") != 0)
                fprintf(writer->out, "__GP_VECTOR(%s, %s, %u)\n", name, VECTOR_ELEMENTS[i].type, lanes);
            if (is_used(writer, maker))
                fprintf(writer->out, "__GP_MAKE%u(%s, %s)\n", lanes, name, VECTOR_ELEMENTS[i].type);
        }
}

static void offer_makers(const Writer *writer)
{
    for (size_t i = 0; i < COUNT_OF(VECTOR_ELEMENTS); i++)
        for (unsigned lanes = 2; lanes <= 4; lanes++) {
            char maker[32];
            snprintf(maker, sizeof maker, "make_%s%u", VECTOR_ELEMENTS[i].name, lanes);
            if (offers(writer, maker))
                fprintf(writer->out, "__GP_MAKE_FROM_OTHERS(%s)\n", maker + strlen("make_"));
        }
}

static void write_declarations(Writer *writer)
{
    fputs("#include <prelude/base.h>\n", writer->out);
    if (writer->everything || offers(writer, "size_t"))
        fputs("typedef __SIZE_TYPE__ size_t;\n", writer->out);
    declare_vectors(writer);
    declare_builtins(writer, CUDA_BUILTINS);
    declare_builtins(writer, MATH_BUILTINS);
    if (!writer->everything)
        return;
    fputs("#include <prelude/system.h>\n", writer->out);
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (starts_with(PARTS[i].header, "prelude/"))
            fprintf(writer->out, "#include <%s>\n", PARTS[i].header);
}

static void write_cuda(Writer *writer)
{
    Scan *scan = &writer->compilation->scan;
    bool wanted[COUNT_OF(PARTS)];
    for (size_t i = COUNT_OF(PARTS); i-- > 0;) {
        wanted[i] = any_is_used(scan, PARTS[i].names);
        if (wanted[i])
            scan_header(scan, PARTS[i].header);
        wanted[i] &= !(writer->everything && starts_with(PARTS[i].header, "prelude/"));
    }
    if (!writer->compilation->precompiled)
        write_declarations(writer);
    if (writer->everything) {
        writer->only_for_host = true;
        declare_builtins(writer, CUDA_BUILTINS);
    }
    offer_makers(writer);
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        if (wanted[i])
            fprintf(writer->out, "#include <%s>\n", PARTS[i].header);
    bool helps = offer_helpers(writer, SCALAR_HELPERS);
    if (writer->has_vectors || writer->everything) {
        helps |= offer_helpers(writer, VECTOR_HELPERS);
        helps |= offer_helpers(writer, "operator");
    }
    if (helps)
        fputs("#include <prelude/helpers.h>\n", writer->out);
}

/* Clang declares OpenCL's built-ins itself, as they are looked up. It lacks cl_ext_atomic_counters_32. */
static void write_opencl(const Writer *writer)
{
    if (any_is_used(&writer->compilation->scan, "counter32_t"))
        fputs("#define counter32_t volatile __global unsigned int *\n", writer->out);
}

static void write_annotations(const Writer *writer)
{
    const Compilation *compilation = writer->compilation;
    const Source *source = compilation->source;
    bool any = false;
    VEC_EACH (name, compilation->scan.names) {
        const char *macro = annotation_macro(compilation->arena, *name, source->language, source->annotations);
        if (macro)
            fprintf(writer->out, "#define %s%s\n", *name, macro);
        any |= macro != nullptr;
    }
    if (any)
        fputs(annotation_declarations(source->language), writer->out);
}

bool prelude_marks_kernels(const Compilation *compilation)
{
    return compilation->source->language == LANGUAGE_CUDA && !compilation->for_host &&
           !compilation->source->only_preprocess &&
           (compilation->library != LIBRARY_LEAN || scan_find(&compilation->scan, "template", strlen("template")));
}

static void write_all(Writer *writer)
{
    if (writer->compilation->source->language == LANGUAGE_OPENCL)
        write_opencl(writer);
    else if (writer->compilation->library != LIBRARY_TOOLKIT)
        write_cuda(writer);
    write_annotations(writer);
    if (prelude_marks_kernels(writer->compilation))
        fputs("#undef __global__\n#define __global__ __attribute__((global)) _Pragma(\"message \\\"" KERNEL_MARK
              "\\\"\")\n",
              writer->out);
    if (writer->compilation->repairs.drafts.count)
        fprintf(writer->out, "#include \"%s/cuda/prelude/unbuilt.h\"\n", writer->compilation->headers);
    if (writer->compilation->repairs.places.count)
        fputs("#include <__gp/left_out.h>\n", writer->out);
}

static void write_fixed(Writer *writer)
{
    if (writer->compilation->library == LIBRARY_FULL)
        write_declarations(writer);
}

static const char *text_of(Compilation *compilation, void (*write)(Writer *))
{
    char *text = nullptr;
    size_t length = 0;
    Writer writer = {compilation, open_memstream(&text, &length), .everything = compilation->library != LIBRARY_LEAN};
    if (!writer.out)
        return "#error out of memory\n";
    fputs("#pragma clang system_header\n", writer.out);
    write(&writer);
    fclose(writer.out);
    const char *copy = arena_strndup(compilation->arena, text, length);
    free(text);
    return copy;
}

const char *prelude_text(Compilation *compilation)
{
    compilation->withheld = (Strings){};
    return text_of(compilation, write_all);
}

const char *prelude_fixed_text(Compilation *compilation)
{
    return text_of(compilation, write_fixed);
}
