#include "term/term.h"

#include <stdio.h>
#include <stdlib.h>

/* Shared parts make the full text of a term exponential, so it is cut short. */
enum { MOST_PARTS = 600 };

typedef enum { BIND_CHOICE, BIND_OR, BIND_AND, BIND_COMPARE, BIND_SUM, BIND_PRODUCT, BIND_TIGHTEST } Precedence;

typedef struct {
    FILE *out;
    unsigned parts;
} Printer;

static void print(Printer *printer, Term term, Precedence context);

static void print_number(Printer *printer, Wide value)
{
    char text[WIDE_TEXT_SIZE];
    fputs(wide_text(value, text), printer->out);
}

/* Prints the monomials whose coefficient has this sign, as positive, each after `joint` unless it is the first. */
static bool print_side(Printer *printer, Term sum, int sign, const char *joint, bool first)
{
    for (uint32_t i = 0; i < term_size(sum); i++) {
        Wide coef = term_coef(sum, i) * sign;
        if (coef < 0)
            continue;
        fputs(first ? "" : joint, printer->out);
        first = false;
        if (coef != 1) {
            print_number(printer, coef);
            fputs(" * ", printer->out);
        }
        Term monomial = term_monomial(sum, i);
        print(printer, monomial, coef == 1 || monomial->kind == TERM_PRODUCT ? BIND_PRODUCT : BIND_TIGHTEST);
    }
    return first;
}

static void print_addend(Printer *printer, Wide addend, bool first)
{
    if (addend && !first)
        fputs(addend < 0 ? " - " : " + ", printer->out);
    if (addend || first)
        print_number(printer, first ? addend : wide_abs(addend));
}

static void print_sum(Printer *printer, Term sum)
{
    bool all_negative = print_side(printer, sum, 1, " + ", true);
    if (all_negative)
        print_addend(printer, sum->value, true);
    print_side(printer, sum, -1, " - ", false);
    if (!all_negative)
        print_addend(printer, sum->value, false);
}

static void print_comparison(Printer *printer, Term sum, const char *relation, const char *mirrored)
{
    int sign = -1;
    for (uint32_t i = 0; i < term_size(sum); i++)
        if (term_coef(sum, i) > 0)
            sign = 1;
    print_side(printer, sum, sign, " + ", true);
    fputs(sign > 0 ? relation : mirrored, printer->out);
    print_addend(printer, -sign * sum->value, print_side(printer, sum, -sign, " + ", true));
}

static void print_joined(Printer *printer, Term term, const char *joint, Precedence context)
{
    for (uint32_t i = 0; i < term->count; i++) {
        fputs(i ? joint : "", printer->out);
        print(printer, term->args[i], context);
    }
}

static void print_bare(Printer *printer, Term term)
{
    switch (term->kind) {
    case TERM_CONST: print_number(printer, term->value); break;
    case TERM_SUM: print_sum(printer, term); break;
    case TERM_PRODUCT: print_joined(printer, term, " * ", BIND_TIGHTEST); break;
    case TERM_APPLY:
        fprintf(printer->out, term->count ? "%s(" : "%s", term->symbol->name);
        print_joined(printer, term, ", ", BIND_CHOICE);
        fputs(term->count ? ")" : "", printer->out);
        break;
    case TERM_DIV: print_joined(printer, term, " / ", BIND_TIGHTEST); break;
    case TERM_MOD: print_joined(printer, term, " % ", BIND_TIGHTEST); break;
    case TERM_ITE:
        for (uint32_t i = 0; i < 3; i++) {
            fputs((const char *[]){"", " ? ", " : "}[i], printer->out);
            print(printer, term->args[i], BIND_OR);
        }
        break;
    case TERM_POW2:
        fputs("1 << ", printer->out);
        print(printer, term->args[0], BIND_TIGHTEST);
        break;
    case TERM_BITAND: print_joined(printer, term, " & ", BIND_TIGHTEST); break;
    case TERM_BITXOR: print_joined(printer, term, " ^ ", BIND_TIGHTEST); break;
    case TERM_TRUE: fputs("true", printer->out); break;
    case TERM_FALSE: fputs("false", printer->out); break;
    case TERM_GE: print_comparison(printer, term->args[0], " >= ", " <= "); break;
    case TERM_EQ: print_comparison(printer, term->args[0], " == ", " == "); break;
    case TERM_NE: print_comparison(printer, term->args[0], " != ", " != "); break;
    case TERM_AND: print_joined(printer, term, " && ", BIND_AND); break;
    case TERM_OR: print_joined(printer, term, " || ", BIND_COMPARE); break;
    }
}

static Precedence precedence_of(Term term)
{
    switch (term->kind) {
    case TERM_CONST:
    case TERM_APPLY:
    case TERM_TRUE:
    case TERM_FALSE: return BIND_TIGHTEST;
    case TERM_SUM: return BIND_SUM;
    case TERM_PRODUCT:
    case TERM_DIV:
    case TERM_MOD: return BIND_PRODUCT;
    case TERM_GE:
    case TERM_EQ:
    case TERM_NE: return BIND_COMPARE;
    case TERM_AND: return BIND_AND;
    case TERM_OR: return BIND_OR;
    default: return BIND_CHOICE;
    }
}

static void print(Printer *printer, Term term, Precedence context)
{
    if (++printer->parts > MOST_PARTS) {
        fputs("...", printer->out);
        return;
    }
    bool bracketed = precedence_of(term) < context;
    fputs(bracketed ? "(" : "", printer->out);
    print_bare(printer, term);
    fputs(bracketed ? ")" : "", printer->out);
}

const char *term_text(Arena *arena, Term term)
{
    char *text = nullptr;
    size_t length = 0;
    Printer printer = {open_memstream(&text, &length), 0};
    print(&printer, term, BIND_CHOICE);
    fclose(printer.out);
    const char *kept = arena_strndup(arena, text, length);
    free(text);
    return kept;
}
