/* A game of one hero, who backs toward one wall. It prints the reply to each of its frames. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "shotcaller.h"

static const uint8_t SCRIPT[] = "local hero = scene.empty { name = 'hero' }\n"
                                "local follow = require('rigs').third_person { target = hero, distance = 3, avoid = 'instant' }\n"
                                "scene.camera { rig = { follow } }\n";

/* The game's physics. `user` is the z of the wall, which faces -z. */
static int32_t cast_at_wall(void *user, const shotcaller_cast *cast, shotcaller_hit *hit) {
    const double *from = cast->from;
    const double *to = cast->to;
    const double limit = *(const double *)user - cast->radius;
    if (to[2] <= limit || to[2] <= from[2]) {
        return 0;
    }
    const double length = hypot(hypot(to[0] - from[0], to[1] - from[1]), to[2] - from[2]);
    *hit = (shotcaller_hit){length * fmax(limit - from[2], 0) / (to[2] - from[2]), {0, 0, -1}};
    return 1;
}

static int fail(void) {
    (void)fprintf(stderr, "%s\n", shotcaller_error());
    return EXIT_FAILURE;
}

int main(void) {
    const shotcaller_file files[] = {{"main.lua", SCRIPT, sizeof SCRIPT - 1}};
    shotcaller *director = shotcaller_open("main.lua", "{\"size\": [1920, 1080]}", files, 1);
    if (!director) {
        return fail();
    }
    double wall = 6;
    for (int frame = 1; frame <= 60; frame++) {
        char step[200];
        (void)snprintf(step, sizeof step, "{\"dt\": %.9f, \"events\": [{\"node\": \"hero\", \"position\": [0, 0, %f]}]}",
                       1.0 / 60, frame / 15.0);
        const char *reply = shotcaller_step(director, step, cast_at_wall, &wall);
        if (!reply) {
            shotcaller_close(director);
            return fail();
        }
        puts(reply);
    }
    shotcaller_close(director);
    return EXIT_SUCCESS;
}
