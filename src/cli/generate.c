#include "cli/generate.h"

#include <string.h>

#include "cli/setters.h"
#include "report/rules.h"

#define EACH_COMMAND(command) \
    for (const Command *command = command_table; command < command_table + command_count; command++)
#define EACH_OPTION(option) for (const Option *option = option_table; option < option_table + option_count; option++)

static bool is_listed(const Option *option, const Command *command)
{
    return option->help && option->commands & command->bit;
}

/* `text`, with `escape` before each of the characters in `special`. */
static const char *escaped(Arena *arena, const char *text, const char *special, const char *escape)
{
    char *result = arena_alloc(arena, strlen(text) * (strlen(escape) + 1) + 1), *next = result;
    for (; *text; text++)
        next += sprintf(next, "%s%c", strchr(special, *text) ? escape : "", *text);
    return result;
}

/* The words that an option takes, between blanks; nullptr if there is no list of them. */
static const char *choices_of(Arena *arena, const Option *option)
{
    const char *list = nullptr;
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        list = text_join(arena, list, " ", *choice);
    for (size_t i = 0; option->set == set_language && option->value && i < language_count; i++)
        list = text_join(arena, list, " ", language_words[i].name);
    return list;
}

/* The words that may follow a command, between blanks; nullptr for files. */
static const char *operands_of(Arena *arena, const Command *command)
{
    const char *list = nullptr;
    for (size_t i = 0; command->bit == FOR_EXPLAIN && i < COUNT_OF(rule_guides); i++)
        list = text_join(arena, list, " ", rule_guide_id(i));
    return list;
}

static const char *names_of(Arena *arena, unsigned commands, const char *separator)
{
    const char *list = "";
    EACH_COMMAND (command)
        if (commands & command->bit)
            list = arena_printf(arena, "%s%s%s", list, *list ? separator : "", command->name);
    return list;
}

static const char *roff(Arena *arena, const char *text)
{
    return escaped(arena, text, "-", "\\");
}

static void print_man_options(Arena *arena, FILE *out)
{
    fputs(".SH OPTIONS\nThe commands that take an option are in brackets.\n", out);
    EACH_OPTION (option) {
        if (option->heading)
            fprintf(out, ".SS %s\n", roff(arena, option->heading));
        if (!option->help)
            continue;
        fprintf(out, ".TP\n\\fB%s\\fR", roff(arena, option->name));
        if (option->value)
            fprintf(out, "%c\\fI%s\\fR", option_separator(option), option->value);
        fprintf(out, "\n\\&%s [%s]\n", roff(arena, option->help), names_of(arena, option->commands, ", "));
    }
}

static void print_man(Arena *arena, FILE *out)
{
    fputs(".TH GRIDPROOF 1 \"\" \"gridproof " GRIDPROOF_VERSION "\"\n.nh\n.ad l\n"
          ".SH NAME\ngridproof \\- static verifier for GPU kernels\n.SH SYNOPSIS\n",
          out);
    EACH_COMMAND (command)
        fprintf(out,
                command == command_table ? "\\fBgridproof\\fR [\\fB%s\\fR] [OPTIONS] %s\n.br\n"
                                         : "\\fBgridproof %s\\fR [OPTIONS] %s\n.br\n",
                command->name, roff(arena, command->operands));
    fputs(".SH DESCRIPTION\ngridproof checks OpenCL and CUDA kernels, and GLSL and HLSL compute shaders, "
          "for every input and schedule. It needs no GPU.\n",
          out);
    EACH_COMMAND (command)
        fprintf(out, ".TP\n.B %s\n%s\n", command->name, roff(arena, command->summary));
    print_man_options(arena, out);
    fputs(".SH RULES\n", out);
    for (Rule rule = 0; rule < RULE_COUNT; rule++)
        fprintf(out, ".TP\n.B %s\n%s\n", rule_guide_id(rule), roff(arena, rule_guides[rule].summary));
    fputs(".SH EXIT STATUS\n" EXIT_STATUSES "\n"
          ".SH SEE ALSO\nThe manual, in \\fIshare/doc/gridproof\\fR under the same prefix as this page.\n",
          out);
}

/* Bash splits `--format=j` into three words. Where nothing is offered, `-o default` completes a file. */
static void print_bash(Arena *arena, FILE *out)
{
    fputs("_gridproof() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} options offers\n"
          "    [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}\n"
          "    [[ $word != = ]] || word=\n"
          "    case ${COMP_WORDS[1]} in\n",
          out);
    for (const Command *command = command_table + command_count; command-- > command_table;) {
        const char *operands = operands_of(arena, command);
        fprintf(out, "    %s) offers='%s' options='", command == command_table ? "*" : command->name,
                operands ? operands : "");
        EACH_OPTION (option)
            if (is_listed(option, command))
                fprintf(out, " %s", option->name);
        fputs("' ;;\n", out);
    }
    fprintf(out,
            "    esac\n    ((COMP_CWORD > 1)) || offers='%s'\n    [[ $word != -* ]] || offers=$options\n"
            "    case $before in\n",
            names_of(arena, FOR_ALL, " "));
    EACH_OPTION (option)
        if (choices_of(arena, option))
            fprintf(out, "    %s) offers='%s' ;;\n", option->name, choices_of(arena, option));
    fputs("    esac\n"
          "    mapfile -t COMPREPLY < <(\n"
          "        compgen -W \"$offers\" -- \"$word\"\n"
          "        ((COMP_CWORD > 1)) || compgen -f -- \"$word\"\n"
          "    )\n"
          "}\ncomplete -o default -o filenames -F _gridproof gridproof\n",
          out);
}

static void print_zsh_option(Arena *arena, FILE *out, const Option *option)
{
    const char *help = escaped(arena, escaped(arena, option->help, "[]:", "\\"), "'", "'\\'");
    const char *choices = choices_of(arena, option);
    if (!option->value)
        fprintf(out, "        '%s[%s]' \\\n", option->name, help);
    else
        fprintf(out, "        '*%s%s[%s]:%s:%s' \\\n", option->name, option->name[2] ? "=" : "+", help, option->value,
                choices ? arena_printf(arena, "(%s)", choices) : "_files");
}

static void print_zsh(Arena *arena, FILE *out)
{
    fprintf(out,
            "#compdef gridproof\nlocal command=%s\n"
            "if ((CURRENT == 2)); then\n    compadd %s\n"
            "elif [[ $words[2] == (%s) ]]; then\n    command=$words[2]\n    shift words\n    ((CURRENT--))\nfi\n"
            "case $command in\n",
            command_table[0].name, names_of(arena, FOR_ALL, " "), names_of(arena, FOR_ALL, "|"));
    EACH_COMMAND (command) {
        const char *operands = operands_of(arena, command);
        fprintf(out, "%s)\n    _arguments -S \\\n", command->name);
        EACH_OPTION (option)
            if (is_listed(option, command))
                print_zsh_option(arena, out, option);
        fprintf(out, "        '*:operand:%s' ;;\n", operands ? arena_printf(arena, "(%s)", operands) : "_files");
    }
    fputs("esac\n", out);
}

static void print_fish_option(Arena *arena, FILE *out, const Option *option)
{
    bool is_long = option->name[1] == '-';
    const char *choices = choices_of(arena, option), *kind = is_long ? "-l" : option->name[2] ? "-o" : "-s";
    fprintf(out, "complete -c gridproof -n '__gridproof_is %s' %s %s -d '%s'", names_of(arena, option->commands, " "),
            kind, option->name + 1 + is_long, escaped(arena, option->help, "'\\", "\\"));
    if (choices)
        fprintf(out, " -x -a '%s'", choices);
    fputs(option->value && !choices ? " -r\n" : "\n", out);
}

static void print_fish(Arena *arena, FILE *out)
{
    fprintf(out,
            "function __gridproof_is\n    set -l name (commandline -opc)[2]\n"
            "    contains -- \"$name\" %s; or set name %s\n    contains -- $name $argv\nend\n",
            names_of(arena, FOR_ALL, " "), command_table[0].name);
    EACH_COMMAND (command) {
        fprintf(out, "complete -c gridproof -n 'test (count (commandline -opc)) = 1' -a %s -d '%s'\n", command->name,
                escaped(arena, command->summary, "'\\", "\\"));
        if (operands_of(arena, command))
            fprintf(out, "complete -c gridproof -n '__gridproof_is %s' -f -a '%s'\n", command->name,
                    operands_of(arena, command));
    }
    EACH_OPTION (option)
        if (option->help)
            print_fish_option(arena, out, option);
}

void generate_print(Arena *arena, FILE *out, unsigned what)
{
    if (what & GENERATE_MAN)
        print_man(arena, out);
    if (what & GENERATE_BASH)
        print_bash(arena, out);
    if (what & GENERATE_ZSH)
        print_zsh(arena, out);
    if (what & GENERATE_FISH)
        print_fish(arena, out);
}
