// The header of simtick 1.0.0, less its comments. It never changes.
#ifndef SIMTICK_H
#define SIMTICK_H
#include <stddef.h>
#include <stdint.h>
#define SIMTICK_VERSION_MAJOR 1
#define SIMTICK_VERSION_MINOR 0
#define SIMTICK_VERSION_PATCH 0
#define SIMTICK_VERSION \
    (SIMTICK_VERSION_MAJOR * 1000000 + SIMTICK_VERSION_MINOR * 1000 + SIMTICK_VERSION_PATCH)
struct timespec;
#define SIMTICK_OK 0
#define SIMTICK_HALTED 1
#define SIMTICK_TIMEOUT 2
#define SIMTICK_LATE 3
#define SIMTICK_END 4
#define SIMTICK_IDLE 5
#define SIMTICK_ERR_NULL -1
#define SIMTICK_ERR_NANOS -2
#define SIMTICK_ERR_PERIOD -3
#define SIMTICK_ERR_OVERFLOW -4
#define SIMTICK_ERR_ARGUMENT -5
#define SIMTICK_ERR_NOT_FUTURE -6
#define SIMTICK_ERR_PAST -7
#define SIMTICK_ERR_FULL -8
#define SIMTICK_ERR_CLOSED -9
#define SIMTICK_ERR_UNBOUNDED -10
#define SIMTICK_ERR_MEMORY -11
#define SIMTICK_ERR_RESOURCE -12
#define SIMTICK_ERR_UNSUPPORTED -13
#define SIMTICK_ERR_BUSY -14
#define SIMTICK_ERR_INTERNAL -15
#define SIMTICK_MAX_MEMBERS 64
#define SIMTICK_CAUSE_EVENT 1
#define SIMTICK_CAUSE_TICK 2
#define SIMTICK_CAUSE_LIMIT 3
#define SIMTICK_OVERRUN_CATCH_UP 0
#define SIMTICK_OVERRUN_SKIP 1
#define SIMTICK_OVERRUN_SLIP 2
#define SIMTICK_OVERRUN_FAIL 3
#define SIMTICK_WAIT_ADAPTIVE 0
#define SIMTICK_WAIT_SLEEP 1
#define SIMTICK_WAIT_SPIN 2
#define SIMTICK_DEFAULT_INBOX 4096
#define SIMTICK_MAX_INBOX 1048576
#define SIMTICK_STATE_RUNNING 0
#define SIMTICK_STATE_PAUSED 1
#define SIMTICK_STATE_HALTED 2
typedef struct simtick_control simtick_control;
typedef struct simtick_pacer simtick_pacer;
typedef struct simtick_ticker simtick_ticker;
typedef int32_t simtick_status;
typedef struct simtick_duration {
    uint64_t secs;
    uint64_t nanos;
} simtick_duration;
typedef struct simtick_time {
    uint64_t secs;
    uint64_t nanos;
} simtick_time;
typedef struct simtick_step {
    struct simtick_time time;
    struct simtick_duration lag;
    uint64_t due;
    uint64_t skipped;
    uint64_t token;
    uint32_t cause;
    uint32_t reserved[5];
} simtick_step;
typedef struct simtick_snapshot {
    struct simtick_time time;
    double requested_speed;
    double achieved_speed;
    uint64_t ticks;
    uint64_t events;
    uint64_t overruns;
    uint64_t skipped;
    struct simtick_duration forgiven;
    struct simtick_duration lateness_p50;
    struct simtick_duration lateness_p99;
    struct simtick_duration lateness_max;
    double load;
    uint32_t state;
    uint32_t reserved[13];
} simtick_snapshot;
#ifdef __cplusplus
extern "C" {
#endif // __cplusplus
const char *simtick_status_message(simtick_status status);
uint32_t simtick_version(void);
simtick_status simtick_ticker_new_periodic(struct simtick_duration period, struct simtick_ticker **out);
simtick_status simtick_ticker_new_anchored(struct simtick_duration period,
                                           struct simtick_time origin,
                                           struct simtick_ticker **out);
simtick_status simtick_ticker_new_rate(uint64_t ticks,
                                       uint64_t per_secs,
                                       struct simtick_time origin,
                                       struct simtick_ticker **out);
simtick_status simtick_ticker_new_merged(const struct simtick_ticker *const *members,
                                         size_t count,
                                         struct simtick_ticker **out);
simtick_status simtick_ticker_new_custom(simtick_status (*next)(void *user,
                                                                struct simtick_time time,
                                                                struct simtick_time *tick),
                                         void *user,
                                         void (*release)(void *user),
                                         struct simtick_ticker **out);
simtick_status simtick_ticker_clone(const struct simtick_ticker *ticker, struct simtick_ticker **out);
simtick_status simtick_ticker_delay_until(struct simtick_ticker *ticker, struct simtick_time start);
simtick_status simtick_ticker_next(struct simtick_ticker *ticker,
                                   struct simtick_time time,
                                   struct simtick_time *tick);
simtick_status simtick_ticker_fill(struct simtick_ticker *ticker,
                                   struct simtick_time time,
                                   struct simtick_time *ticks,
                                   size_t count,
                                   size_t *written);
simtick_status simtick_ticker_due(struct simtick_ticker *ticker, struct simtick_time time, uint64_t *due);
simtick_status simtick_ticker_count(struct simtick_ticker *ticker,
                                    struct simtick_time after,
                                    struct simtick_time until,
                                    uint64_t *count);
simtick_status simtick_ticker_nth(struct simtick_ticker *ticker,
                                  struct simtick_time time,
                                  uint64_t n,
                                  struct simtick_time *tick);
void simtick_ticker_free(struct simtick_ticker *ticker);
simtick_status simtick_pacer_new(const struct simtick_ticker *ticker,
                                 struct simtick_time start,
                                 struct simtick_pacer **out);
simtick_status simtick_pacer_new_with_inbox(const struct simtick_ticker *ticker,
                                            struct simtick_time start,
                                            size_t capacity,
                                            struct simtick_pacer **out);
simtick_status simtick_pacer_wait(struct simtick_pacer *pacer,
                                  const struct simtick_time *limit,
                                  const struct simtick_duration *timeout,
                                  struct simtick_step *step);
simtick_status simtick_pacer_control(struct simtick_pacer *pacer, struct simtick_control **out);
simtick_status simtick_pacer_start_at(struct simtick_pacer *pacer, struct simtick_time clock_time);
simtick_status simtick_pacer_start_at_utc(struct simtick_pacer *pacer, struct simtick_time unix_time);
simtick_status simtick_pacer_restart(struct simtick_pacer *pacer, struct simtick_time time);
simtick_status simtick_pacer_set_ticker(struct simtick_pacer *pacer, const struct simtick_ticker *ticker);
simtick_status simtick_pacer_set_overrun(struct simtick_pacer *pacer,
                                         uint32_t policy,
                                         struct simtick_duration tolerance);
simtick_status simtick_pacer_set_wait_mode(struct simtick_pacer *pacer, uint32_t mode);
simtick_status simtick_pacer_set_clock(struct simtick_pacer *pacer,
                                       struct simtick_time (*now)(void *user),
                                       void *user);
simtick_status simtick_pacer_descriptor(struct simtick_pacer *pacer, int *descriptor);
simtick_status simtick_pacer_time_left(struct simtick_pacer *pacer,
                                       const struct simtick_time *limit,
                                       struct simtick_duration *left);
void simtick_pacer_free(struct simtick_pacer *pacer);
simtick_status simtick_control_halt(const struct simtick_control *control);
simtick_status simtick_control_wake(const struct simtick_control *control);
simtick_status simtick_control_pause(const struct simtick_control *control);
simtick_status simtick_control_resume(const struct simtick_control *control);
simtick_status simtick_control_step(const struct simtick_control *control, uint64_t count);
simtick_status simtick_control_set_speed(const struct simtick_control *control, double speed);
simtick_status simtick_control_schedule(const struct simtick_control *control,
                                        struct simtick_time time,
                                        uint64_t token);
simtick_status simtick_control_inject(const struct simtick_control *control, uint64_t token);
simtick_status simtick_control_snapshot(const struct simtick_control *control,
                                        struct simtick_snapshot *snapshot);
simtick_status simtick_control_reset_statistics(const struct simtick_control *control);
void simtick_control_free(struct simtick_control *control);
struct simtick_time simtick_time_now(void);
int32_t simtick_time_compare(struct simtick_time a, struct simtick_time b);
simtick_status simtick_time_add(struct simtick_time time,
                                struct simtick_duration duration,
                                struct simtick_time *sum);
simtick_status simtick_time_subtract(struct simtick_time later,
                                     struct simtick_time earlier,
                                     struct simtick_duration *difference);
simtick_status simtick_time_from_secs(double secs, struct simtick_time *time);
simtick_status simtick_duration_from_secs(double secs, struct simtick_duration *duration);
double simtick_time_to_secs(struct simtick_time time);
double simtick_duration_to_secs(struct simtick_duration duration);
struct simtick_time simtick_time_from_nanos(uint64_t nanos);
simtick_status simtick_time_to_nanos(struct simtick_time time, uint64_t *nanos);
simtick_status simtick_time_from_timespec(const struct timespec *spec, struct simtick_time *time);
simtick_status simtick_time_to_timespec(struct simtick_time time, struct timespec *spec);
#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
#endif  /* SIMTICK_H */
