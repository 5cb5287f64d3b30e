// Draws a model a billion metres from the origin, saves the picture as a PPM, and says what is in its middle.

#include "farview.h"

#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 160, HEIGHT = 120 };

static void check(FarviewStatus status) {
    if (status == FARVIEW_STATUS_OK) return;
    fprintf(stderr, "%s\n", farview_last_error());
    exit(EXIT_FAILURE);
}

int main(int count, char **arguments) {
    if (count != 3) return fputs("usage: example MODEL PICTURE.ppm\n", stderr), 2;

    FarviewSession session;
    FarviewEntity model, sun;
    check(farview_session_create(getenv("VALIDATE") ? FARVIEW_VALIDATE : 0, &session));
    check(farview_load(session, arguments[1], &model));
    check(farview_entity_set_transform(session, model, &(FarviewTransform){{1e9, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}));
    check(farview_add_daylight(session, 3000, 150, &sun));
    check(farview_entity_set_transform(session, sun, &(FarviewTransform){{0}, {-0.4, 0.2, 0, 1}, {1, 1, 1}}));

    FarviewTarget target;
    FarviewView view;
    check(farview_target_create_offscreen(session, WIDTH, HEIGHT, &target));
    check(farview_view_create(session, target, 0, &view));
    check(farview_view_set_pose(session, view, &(FarviewTransform){{1e9, 0, 4}, {0, 0, 0, 1}, {1, 1, 1}}));
    check(farview_view_set_settings(session, view, "(anti_aliasing: Fxaa, shadows: (size: 512))"));

    // Ask first, then draw, then collect.
    FarviewTicket colors, middle;
    FarviewPick pick;
    static uint8_t pixels[WIDTH * HEIGHT][4];
    check(farview_view_request(session, view, FARVIEW_COLOR, &colors));
    check(farview_view_pick(session, view, WIDTH / 2, HEIGHT / 2, &middle));
    check(farview_run_frame(session, 0, true));
    check(farview_ticket_read(session, colors, true, pixels, sizeof pixels));
    check(farview_ticket_read_pick(session, middle, true, &pick));
    check(farview_session_destroy(session));
    printf("%s, %.3f m away\n", pick.entity ? "the model" : "nothing", pick.depth);

    FILE *file = fopen(arguments[2], "wb");
    if (!file) return perror(arguments[2]), EXIT_FAILURE;
    fprintf(file, "P6 %d %d 255\n", WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT; i++) fwrite(pixels[i], 1, 3, file);
    return fclose(file) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
