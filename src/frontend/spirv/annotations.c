/* __requires, __assume and __assert. glslang knows no such thing, so each is a pair of calls to its debug printf:
 * one before the condition is evaluated, and one that takes it. */
#include <string.h>

#include "frontend/spirv/glslang.h"
#include "frontend/spirv/shader.h"

#define MARK "gridproof "

static const char *const NAMES[] = {"__requires", "__assume", "__assert"};

const char *annotation_definitions(Arena *arena, Language language, Annotations annotations)
{
    const char *print = language == LANGUAGE_HLSL ? "printf" : "debugPrintfEXT", *all = "";
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const char *calls =
            arena_printf(arena, "%s(\"" MARK "\"), %s(\"" MARK "%s\", bool(c))", print, print, NAMES[i]);
        all = arena_printf(arena, "%s#define %s(c) %s\n", all, NAMES[i], annotations == ANNOTATIONS_NONE ? "" : calls);
    }
    return all;
}

/* The condition as written, if that is on the current line of the main file. */
static const char *condition_text(Shader *shader, const char *name)
{
    const Provenance *provenance = shader->provenance;
    const char *at = provenance->text;
    if (!at || strcmp(shader->line.file, provenance->source->path) != 0)
        at = "";
    for (uint32_t line = 1; *at && line < shader->line.line; at++)
        line += *at == '\n';
    const char *line = arena_strndup(shader->scratch, at, strcspn(at, "\n")), *call = strstr(line, name);
    const char *start = call && !strstr(call + 1, name) ? strchr(call, '(') : nullptr;
    int depth = 0;
    for (const char *end = start; end && *end; end++) {
        depth += (*end == '(') - (*end == ')');
        if (!depth)
            return text_to_utf8(shader->arena, start + 1, (size_t)(end - start) - 1);
    }
    return arena_printf(shader->arena, "the %s at %s:%u", name, shader->line.file, shader->line.line);
}

void lower_printf_call(Shader *shader, const Instruction *instruction)
{
    enum { FORMAT = 2, CONDITION };
    const Instruction *format =
        instruction->count > FORMAT ? definition_of(shader, instruction->args[FORMAT]) : nullptr;
    if (!shader->provenance->text || !format || format->op != SpvOpString ||
        !starts_with(instruction_string(format, 0), MARK))
        return;
    const char *name = instruction_string(format, 0) + strlen(MARK);
    shader->in_annotation = !*name;
    if (instruction->count != CONDITION + 1 || !words_match("__requires __assume __assert", name))
        return;
    Inst inst = {.op = OP_ASSERT, .name = "assertion"};
    inst.args[0] = FORMULA(shader, "a != 0", SIGNED(scalar_at(shader, instruction, CONDITION))).id;
    bool is_requirement = strcmp(name, "__requires") == 0;
    if (is_requirement && shader->in_callee) {
        inst.name = "precondition";
    } else if (strcmp(name, "__assert") != 0) {
        inst.op = OP_ASSUME;
        inst.name = condition_text(shader, name);
        inst.flags = is_requirement ? INST_PRECONDITION : 0;
    }
    build_inst(shader->builder, inst);
}
