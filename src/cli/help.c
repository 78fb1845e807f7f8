#include <string.h>

#include "cli/options.h"

enum { NAME_WIDTH = 28, PAGE_WIDTH = 100 };

static void print_wrapped(FILE *out, int column, const char *text)
{
    if (column >= NAME_WIDTH) {
        fputc('\n', out);
        column = 0;
    }
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column + 1 + length > PAGE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        column += fprintf(out, "%*s%.*s", column < NAME_WIDTH ? NAME_WIDTH + 1 - column : 1, "", length, text);
        text += length + (text[length] == ' ');
    }
    fputc('\n', out);
}

char option_separator(const Option *option)
{
    return !option->name[2] || strncmp(option->name, "-i", 2) == 0 ? ' ' : '=';
}

static void print_option(FILE *out, const Option *option)
{
    int column = fprintf(out, "  %s", option->name);
    if (option->value)
        column += fprintf(out, "%c%s", option_separator(option), option->value);
    print_wrapped(out, column, option->help);
}

void options_print_help(FILE *out, const Command *command)
{
    bool is_default = command == &command_table[0];
    fprintf(out, "Usage: gridproof %s%s[OPTIONS]%s%s\n\n%s\n", is_default ? "" : command->name, is_default ? "" : " ",
            *command->operands ? " " : "", command->operands, command->summary);
    if (is_default)
        fputs("\nOther commands (each has its own --help):\n", out);
    for (size_t i = 1; is_default && i < command_count; i++)
        print_wrapped(out, fprintf(out, "  gridproof %s", command_table[i].name), command_table[i].summary);
    const char *heading = nullptr;
    for (const Option *option = option_table; option < option_table + option_count; option++) {
        heading = option->heading ? option->heading : heading;
        if (!option->help || !(option->commands & command->bit))
            continue;
        if (heading)
            fprintf(out, "\n%s:\n", heading);
        heading = nullptr;
        print_option(out, option);
    }
    if (is_default)
        fputs("\nExit status: " EXIT_STATUSES "\n", out);
}
