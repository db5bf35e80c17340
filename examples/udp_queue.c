// A discrete-event simulator of one server with a queue. It keeps its own calendar and passes the
// first entry as the limit. Jobs arrive as UDP packets on loopback, each one byte of milliseconds.
#include <arpa/inet.h>
#include <pthread.h>
#include <unistd.h>

#include "try.h"

enum { JOBS = 5 };

static simtick_control *control;
static int server;
static struct sockaddr_in address = {.sin_family = AF_INET};

static void *forward_packets(void *unused) {
    unsigned char millis;
    for (int job = 0; job < JOBS && recv(server, &millis, 1, 0) == 1; job++)
        TRY(simtick_control_inject(control, millis));
    return unused;
}

static void *play_the_client(void *unused) {
    int client = socket(AF_INET, SOCK_DGRAM, 0);
    for (unsigned char millis = 10; millis <= 10 * JOBS; millis += 10) {
        usleep(20000);
        sendto(client, &millis, 1, 0, (struct sockaddr *)&address, sizeof address);
    }
    close(client);
    return unused;
}

int main(void) {
    socklen_t length = sizeof address;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    server = socket(AF_INET, SOCK_DGRAM, 0);
    if (bind(server, (struct sockaddr *)&address, length) || getsockname(server, (struct sockaddr *)&address, &length))
        return perror("loopback socket"), 1;

    simtick_pacer *pacer;
    TRY(simtick_pacer_new(NULL, (simtick_time){0, 0}, &pacer));
    TRY(simtick_pacer_control(pacer, &control));
    pthread_t receiver, client;
    pthread_create(&receiver, NULL, forward_packets, NULL);
    pthread_create(&client, NULL, play_the_client, NULL);

    simtick_time departures[JOBS];
    for (int arrived = 0, departed = 0; departed < JOBS;) {
        int busy = departed < arrived;
        simtick_step step;
        TRY(simtick_pacer_wait(pacer, busy ? &departures[departed] : NULL, NULL, &step));
        printf("%.4f s  ", simtick_time_to_secs(step.time));
        if (step.cause == SIMTICK_CAUSE_EVENT) {
            simtick_duration service = {0, step.token * 1000000};
            TRY(simtick_time_add(busy ? departures[arrived - 1] : step.time, service, &departures[arrived]));
            printf("job %d arrives\n", ++arrived);
        } else {
            printf("job %d is done\n", ++departed);
        }
    }

    pthread_join(client, NULL);
    pthread_join(receiver, NULL);
    close(server);
    simtick_control_free(control);
    simtick_pacer_free(pacer);
    return 0;
}
