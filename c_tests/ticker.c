// Exact ticks.
#include "fixture.h"

#define S (123 * SEC + 456789012)

static simtick_time next(simtick_ticker *ticker, simtick_time time) {
    CHECK_OK(simtick_ticker_next(ticker, time, &time));
    return time;
}

static uint64_t due(simtick_ticker *ticker, uint64_t nanos) {
    uint64_t members;
    CHECK_OK(simtick_ticker_due(ticker, at(nanos), &members));
    return members;
}

static simtick_ticker *rate(uint64_t ticks, uint64_t per_secs) {
    simtick_ticker *ticker;
    CHECK_OK(simtick_ticker_new_rate(ticks, per_secs, at(0), &ticker));
    return ticker;
}

static simtick_ticker *merge(simtick_ticker *first, simtick_ticker *second) {
    const simtick_ticker *members[] = {first, second};
    simtick_ticker *merged;
    CHECK_OK(simtick_ticker_new_merged(members, 2, &merged));
    simtick_ticker_free(first);
    simtick_ticker_free(second);
    return merged;
}

static void known_answers(void) {
    const uint64_t floating = UINT64_MAX;
    const struct {
        uint64_t period, origin, queries[4][2];
    } rows[] = {
        {SEC, floating, {{S, S + SEC}, {500 * MS, 1456789012}, {1456789012, 2456789012}}},
        {10 * SEC, S, {{S + 5 * SEC, S + 10 * SEC}}},
        {10 * SEC, S, {{S + 10 * SEC, S + 20 * SEC}}},
        {10 * SEC, 100 * SEC, {{95 * SEC, 100 * SEC}, {85 * SEC, 90 * SEC}, {80 * SEC, 90 * SEC}}},
        {2 * SEC, floating, {{S, S + 2 * SEC}, {S + 1001 * SEC, S + 1002 * SEC},
                             {S + 1002 * SEC, S + 1004 * SEC}, {S + 1200 * SEC, S + 1202 * SEC}}},
        {35 * MS, 0, {{385 * MS, 420 * MS}}},
        {10 * MS, 0, {{30 * MS, 40 * MS}, {30 * MS - 1, 30 * MS}}},
        {400 * MS, 600 * MS, {{600 * MS, SEC}}},
    };
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        simtick_ticker *ticker;
        CHECK_OK(rows[row].origin == floating
                     ? simtick_ticker_new_periodic(span(rows[row].period), &ticker)
                     : simtick_ticker_new_anchored(span(rows[row].period), at(rows[row].origin), &ticker));
        for (int query = 0; query < 4 && rows[row].queries[query][1] != 0; query++)
            CHECK_TIME(next(ticker, at(rows[row].queries[query][0])), at(rows[row].queries[query][1]));
        simtick_ticker_free(ticker);
    }
}

static void only_the_end_of_time_overflows(void) {
    simtick_ticker *seven = every(7 * SEC), *second = every(SEC);
    CHECK_TIME(next(seven, pair(20000000000, 0)), pair(20000000006, 0));
    simtick_time ticks[4] = {{1, 2}};
    CHECK_EQUAL(simtick_ticker_next(second, pair(UINT64_MAX, 0), ticks), SIMTICK_ERR_OVERFLOW);
    CHECK_TIME(ticks[0], pair(1, 2));
    size_t written;
    CHECK_EQUAL(simtick_ticker_fill(second, pair(UINT64_MAX - 2, 0), ticks, 4, &written), SIMTICK_ERR_OVERFLOW);
    CHECK_EQUAL(written, 2);
    CHECK_TIME(ticks[1], pair(UINT64_MAX, 0));
    simtick_ticker_free(seven);
    simtick_ticker_free(second);
}

static void only_a_successful_query_anchors_and_copies_are_independent(void) {
    simtick_ticker *ticker, *before, *after;
    simtick_time tick;
    CHECK_OK(simtick_ticker_new_periodic(span(SEC), &ticker));
    CHECK_EQUAL(simtick_ticker_next(ticker, pair(UINT64_MAX, 5), &tick), SIMTICK_ERR_OVERFLOW);
    CHECK_OK(simtick_ticker_fill(ticker, at(6), NULL, 0, NULL));
    CHECK_OK(simtick_ticker_clone(ticker, &before));
    CHECK_TIME(next(ticker, at(7)), pair(1, 7));
    CHECK_OK(simtick_ticker_clone(ticker, &after));
    simtick_ticker_free(ticker);
    CHECK_TIME(next(before, at(9)), pair(1, 9));
    CHECK_TIME(next(after, at(9)), pair(1, 7));
    simtick_ticker_free(before);
    simtick_ticker_free(after);
}

static void a_rate_does_not_drift(void) {
    simtick_ticker *display = rate(60, 1);
    simtick_time time = at(0);
    for (int tick = 0; tick < 216000; tick++) time = next(display, time);
    CHECK_TIME(time, at(HOUR));
    CHECK_OK(simtick_ticker_nth(display, at(0), 216000, &time));
    CHECK_TIME(time, at(HOUR));
    uint64_t count;
    CHECK_OK(simtick_ticker_count(display, at(0), at(HOUR), &count));
    CHECK_EQUAL(count, 216000);
    simtick_ticker_free(display);
}

static void coinciding_rates_are_one_tick_and_a_nested_merge_is_one_member(void) {
    simtick_ticker *both = merge(rate(120, 1), rate(40, 1));
    CHECK_TIME(next(both, at(20 * MS)), at(25 * MS));
    CHECK_EQUAL(due(both, 25 * MS), 3);
    CHECK_TIME(next(both, at(25 * MS)), at(33333334));
    CHECK_EQUAL(due(both, 33333334), 1);
    CHECK_EQUAL(due(both, 33333333), 0);
    uint64_t count;
    CHECK_EQUAL(simtick_ticker_count(both, at(0), at(HOUR), &count), SIMTICK_ERR_UNBOUNDED);
    simtick_ticker *nested = merge(every(7 * MS), both);
    CHECK_EQUAL(due(nested, 25 * MS), 2);
    CHECK_EQUAL(due(nested, 175 * MS), 3);
    simtick_ticker_free(nested);
}

static void a_delay_keeps_the_phase(void) {
    simtick_ticker *ticker;
    CHECK_OK(simtick_ticker_new_periodic(span(10 * MS), &ticker));
    CHECK_OK(simtick_ticker_delay_until(ticker, at(35 * MS)));
    CHECK_TIME(next(ticker, at(MS)), at(41 * MS));
    CHECK_OK(simtick_ticker_delay_until(ticker, at(51 * MS)));
    CHECK_TIME(next(ticker, at(0)), at(51 * MS));
    simtick_ticker_free(ticker);
}

typedef struct rule {
    simtick_status status;
    simtick_time tick;
    int releases;
} rule;

static simtick_status follow_rule(void *user, simtick_time time, simtick_time *tick) {
    (void)time;
    *tick = ((rule *)user)->tick;
    return ((rule *)user)->status;
}

static void release_rule(void *user) { ((rule *)user)->releases++; }

static void a_custom_answer_is_checked(void) {
    const struct {
        rule answer;
        simtick_status expected;
    } rows[] = {
        {{SIMTICK_OK, {5, 0}, 0}, SIMTICK_ERR_NOT_FUTURE}, {{SIMTICK_OK, {4, 0}, 0}, SIMTICK_ERR_NOT_FUTURE},
        {{SIMTICK_OK, {5, SEC}, 0}, SIMTICK_ERR_NANOS},    {{SIMTICK_END, {6, 0}, 0}, SIMTICK_END},
        {{SIMTICK_LATE, {6, 0}, 0}, SIMTICK_ERR_ARGUMENT}, {{-1234, {6, 0}, 0}, -1234},
        {{SIMTICK_OK, {5, 1}, 0}, SIMTICK_OK},
    };
    rule current;
    simtick_ticker *ticker;
    simtick_time tick = {9, 9};
    CHECK_OK(simtick_ticker_new_custom(follow_rule, &current, NULL, &ticker));
    for (size_t row = 0; row < sizeof rows / sizeof *rows; row++) {
        current = rows[row].answer;
        CHECK_EQUAL(simtick_ticker_next(ticker, pair(5, 0), &tick), rows[row].expected);
        CHECK_TIME(tick, rows[row].expected == SIMTICK_OK ? current.tick : pair(9, 9));
    }
    CHECK_EQUAL(simtick_ticker_nth(ticker, at(0), 1, &tick), SIMTICK_ERR_UNBOUNDED);
    simtick_ticker_free(ticker);
}

static void a_custom_member_fails_without_a_trace_then_ends_and_is_released_once(void) {
    rule current = {-99, {0, 0}, 0};
    simtick_ticker *custom, *periodic, *copy;
    CHECK_EQUAL(simtick_ticker_new_custom(follow_rule, &current, release_rule, NULL), SIMTICK_ERR_NULL);
    CHECK_OK(simtick_ticker_new_custom(follow_rule, &current, release_rule, &custom));
    CHECK_OK(simtick_ticker_new_periodic(span(SEC), &periodic));
    simtick_ticker *merged = merge(periodic, custom);
    simtick_time tick;
    CHECK_EQUAL(simtick_ticker_next(merged, at(5), &tick), -99);
    current.status = SIMTICK_END;
    CHECK_TIME(next(merged, at(8)), pair(1, 8));
    CHECK_OK(simtick_ticker_clone(merged, &copy));
    simtick_ticker_free(merged);
    CHECK_EQUAL(current.releases, 0);
    CHECK_EQUAL(due(copy, SEC + 8), 1);
    simtick_ticker_free(copy);
    CHECK_EQUAL(current.releases, 1);
}

int main(void) {
    RUN(known_answers);
    RUN(only_the_end_of_time_overflows);
    RUN(only_a_successful_query_anchors_and_copies_are_independent);
    RUN(a_rate_does_not_drift);
    RUN(coinciding_rates_are_one_tick_and_a_nested_merge_is_one_member);
    RUN(a_delay_keeps_the_phase);
    RUN(a_custom_answer_is_checked);
    RUN(a_custom_member_fails_without_a_trace_then_ends_and_is_released_once);
    return 0;
}
