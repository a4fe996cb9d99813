#include "report/sheet.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fp_sheet_section(fp_sheet *sheet, const char *heading)
{
  if (sheet->is_html && !sheet->has_section)
    fp_html_begin(&sheet->page, heading);
  if (sheet->has_section)
    fp_text_printf(&sheet->page.text, sheet->is_html ? "</section>\n" : "\n");
  if (sheet->is_html)
    fp_html(&sheet->page, "<section><h2>%s</h2>\n", heading);
  else
    fp_text_printf(&sheet->page.text, "%s\n", heading);
  sheet->has_section = true;
}

void fp_sheet_say(fp_sheet *sheet, const char *format, ...)
{
  char *words = NULL;
  va_list arguments;
  va_start(arguments, format);
  bool is_made = vasprintf(&words, format, arguments) >= 0;
  va_end(arguments);
  sheet->page.text.failed |= !is_made;
  if (!is_made)
    return;
  if (sheet->is_html)
    fp_html(&sheet->page, "<p>%s</p>\n", words);
  else
    fp_print_wrapped(&sheet->page.text, "  ", words);
  free(words);
}

void fp_sheet_code(fp_sheet *sheet, const char *line)
{
  if (sheet->is_html)
    fp_html(&sheet->page, "<pre>%s</pre>\n", line);
  else
    fp_text_printf(&sheet->page.text, "    %s\n", line);
}

void fp_sheet_table(fp_sheet *sheet, const fp_columns *table)
{
  fp_page *page = &sheet->page;
  if (!sheet->is_html) {
    fp_text_printf(&page->text, "\n");
    fp_columns_print(table, 4, &page->text);
    fp_text_printf(&page->text, "\n");
    return;
  }
  fp_html_table(page, table);
}

void fp_html_table(fp_page *page, const fp_columns *table)
{
  fp_html(page, "<table>\n");
  for (size_t r = 0; r < table->rows.count; r++) {
    const char *tag = r ? "td" : "th";
    fp_html(page, "<tr>");
    for (size_t c = 0; table->alignment[c]; c++) {
      const char *cell = table->rows.items[r].cells[c];
      fp_html(page, table->alignment[c] == 'r' ? "<%s class=\"n\">%s</%s>" : "<%s>%s</%s>", tag,
              cell ? cell : "", tag);
    }
    fp_html(page, "</tr>\n");
  }
  fp_html(page, "</table>\n");
}

char *fp_sheet_finish(fp_sheet *sheet)
{
  if (sheet->is_html)
    fp_html(&sheet->page, "</section>\n</body></html>\n");
  sheet->page.text.failed |= sheet->page.arena.failed;
  fp_arena_clear(&sheet->page.arena);
  return fp_text_finish(&sheet->page.text);
}
