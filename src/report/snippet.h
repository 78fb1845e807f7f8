/* The pieces of a text report: coloured words, source lines with marks under them, and the remarks below. */
#pragma once

#include "report/report.h"

typedef enum { INK_PLAIN, INK_BOLD, INK_RED, INK_YELLOW, INK_GREEN, INK_BLUE } Ink;

/* Prints text that may hold anything: no control character gets through. */
void snippet_ink(Printer *printer, Ink ink, const char *text);
/* "error[race]: message" */
void snippet_headline(Printer *printer, Ink ink, const char *level, const char *message);
/* The width of the margin that holds the line numbers of these locations or edits. */
int snippet_margin(const json_t *places);
/* The first location is the one that the `-->` line names, and is marked in `ink`. */
void snippet_locations(Printer *printer, int margin, Ink ink, const json_t *locations);
/* "   = key: text" */
void snippet_remark(Printer *printer, int margin, const char *key, const char *text);
/* A remark for each of an array's texts, and for each member of an object. */
void snippet_remarks(Printer *printer, int margin, const char *key, const json_t *texts);
void snippet_details(Printer *printer, int margin, json_t *details);
void snippet_edits(Printer *printer, const json_t *edits);
/* "file:line:column" */
const char *snippet_place(Arena *arena, const json_t *location);
/* "`instance` (file:line)", of an entry of "kernels". */
const char *snippet_kernel(Arena *arena, const json_t *entry);
bool snippet_same_line(const json_t *a, const json_t *b);
