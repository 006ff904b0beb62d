/* A page of functions against passes, on which each step opens its difference. It has no script. */
#ifndef ASSAY_CLI_STEPS_STEP_PAGE_H
#define ASSAY_CLI_STEPS_STEP_PAGE_H

#include "cli/steps/summary.h"

/* A zeroed one is empty. */
typedef struct StepPage {
    Arena arena;
    VEC(struct PageRow) rows;
    IdMap open_rows; /* of the functions whose own verdict is still to come */
    Text panels;
    uint32_t panel_count;
} StepPage;

/* `pass` is what summary_add gave for the record. */
void step_page_add(StepPage *page, const json_t *record, uint32_t pass);
void step_page_print(Text *out, const StepPage *page, const Summary *summary);
void step_page_free(StepPage *page);

#endif
