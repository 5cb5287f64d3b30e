// Gives the API null pointers, stale ids and nonsense, and then draws with the same session.

#include "expect.h"

#include <math.h>

int main(void) {
    const FarviewTransform back = {{0, 0, 4}, {0, 0, 0, 1}, {1, 1, 1}}, unturned = {{0}, {0}, {1, 1, 1}};
    FarviewSession session, other;
    uint64_t root, cube, camera, target, view, ticket, id;
    FarviewPick pick;
    float depths[8 * 8];
    EXPECT(NULL_POINTER, farview_session_create(0, NULL));
    EXPECT(INVALID, farview_session_create(1u << 9, &session));
    EXPECT(STALE_ID, farview_run_frame(0, 0, true));
    EXPECT(OK, farview_session_create(FARVIEW_VALIDATE, &session));

    EXPECT(NULL_POINTER, farview_load(session, NULL, &root));
    EXPECT(NULL_POINTER, farview_load(session, "scène 1.RON", NULL));
    EXPECT(INVALID, farview_load(session, "\xFF.glb", &root));
    EXPECT(FILE, farview_load(session, "absent.glb", &root));
    ASSERT(strstr(farview_last_error(), "absent.glb"));
    EXPECT(FILE, farview_load(session, "damaged.OBJ", &root));
    ASSERT(strstr(farview_last_error(), "line 2"));
    EXPECT(OK, farview_load(session, "scène 1.RON", &root));
    EXPECT(NULL_POINTER, farview_entity_find(session, root, NULL, &id));
    EXPECT(NULL_POINTER, farview_entity_find(session, root, "cube", NULL));
    EXPECT(OK, farview_entity_find(session, root, "ghost", &id));
    ASSERT(id == 0);
    EXPECT(OK, farview_entity_find(session, root, "cube", &cube));
    EXPECT(OK, farview_entity_find(session, root, "camera", &camera));
    EXPECT(NULL_POINTER, farview_entity_parent(session, cube, NULL));
    EXPECT(OK, farview_entity_parent(session, cube, &id));
    ASSERT(id == root);
    EXPECT(NULL_POINTER, farview_entity_set_transform(session, cube, NULL));
    EXPECT(INVALID, farview_entity_set_transform(session, cube, &unturned));
    EXPECT(INVALID, farview_entity_set_transform(session, cube, &(FarviewTransform){{NAN}, {0, 0, 0, 1}, {1, 1, 1}}));
    EXPECT(INVALID, farview_add_daylight(session, NAN, 0, &id));
    EXPECT(NULL_POINTER, farview_add_daylight(session, 1, 1, NULL));

    EXPECT(NULL_POINTER, farview_target_create_offscreen(session, 8, 8, NULL));
    EXPECT(INVALID, farview_target_create_offscreen(session, UINT32_MAX, 8, &target));
    EXPECT(NULL_POINTER, farview_target_create_window(session, NULL, 8, 8, &target));
    EXPECT(NULL_POINTER, farview_target_create_window(session, &(FarviewWindow){FARVIEW_XLIB, NULL, 1}, 8, 8, &target));
    EXPECT(INVALID, farview_target_create_window(session, &(FarviewWindow){99, &id, 1}, 8, 8, &target));
    EXPECT(OK, farview_target_create_offscreen(session, 8, 8, &target));
    EXPECT(STALE_ID, farview_view_create(session, cube, 0, &view));
    EXPECT(INVALID, farview_view_create(session, target, cube, &view));
    EXPECT(NULL_POINTER, farview_view_create(session, target, 0, NULL));
    EXPECT(OK, farview_view_create(session, target, 0, &id));
    EXPECT(OK, farview_view_destroy(session, id));
    EXPECT(OK, farview_view_create(session, target, camera, &view));
    EXPECT(STALE_ID, farview_view_set_pose(session, id, &back));
    EXPECT(STALE_ID, farview_view_destroy(session, id));
    EXPECT(NULL_POINTER, farview_view_set_pose(session, view, NULL));
    EXPECT(INVALID, farview_view_set_fov(session, view, NAN));
    EXPECT(NULL_POINTER, farview_view_set_settings(session, view, NULL));
    EXPECT(INVALID, farview_view_set_settings(session, view, "(blume: ())"));
    ASSERT(strstr(farview_last_error(), "blume"));

    EXPECT(OK, farview_reopen_device(session));
    EXPECT(INVALID, farview_view_request(session, view, 0, &ticket));
    EXPECT(NULL_POINTER, farview_view_request(session, view, FARVIEW_DEPTH, NULL));
    EXPECT(NULL_POINTER, farview_view_pick(session, view, 4, 4, NULL));
    EXPECT(OK, farview_view_request(session, view, FARVIEW_DEPTH, &ticket));
    EXPECT(OK, farview_view_pick(session, view, 4, 4, &id));
    EXPECT(PENDING, farview_ticket_read(session, ticket, false, depths, sizeof depths));
    EXPECT(INVALID, farview_ticket_read(session, ticket, true, depths, sizeof depths));
    EXPECT(OK, farview_run_frame(session, 0, true));
    EXPECT(NULL_POINTER, farview_ticket_read(session, ticket, true, NULL, sizeof depths));
    EXPECT(INVALID, farview_ticket_read(session, ticket, true, depths, sizeof depths - 1));
    EXPECT(INVALID, farview_ticket_read_pick(session, ticket, true, &pick));
    EXPECT(OK, farview_ticket_read(session, ticket, true, depths, sizeof depths));
    ASSERT(fabs(depths[4 * 8 + 4] - 2.5) < 1e-4 && isinf(depths[0]));
    EXPECT(STALE_ID, farview_ticket_cancel(session, ticket));
    EXPECT(NULL_POINTER, farview_ticket_read_pick(session, id, true, NULL));
    EXPECT(OK, farview_ticket_read_pick(session, id, true, &pick));
    ASSERT(pick.entity == cube && pick.depth == depths[4 * 8 + 4]);

    // A pick waits for its suspended target, and then finds what has been loaded since.
    uint64_t nearer;
    EXPECT(OK, farview_target_resize(session, target, 0, 0));
    EXPECT(OK, farview_view_pick(session, view, 4, 4, &ticket));
    EXPECT(OK, farview_run_frame(session, 0, true));
    EXPECT(PENDING, farview_ticket_read_pick(session, ticket, false, &pick));
    EXPECT(OK, farview_load(session, "scène 1.RON", &nearer));
    EXPECT(OK, farview_entity_set_transform(session, nearer, &(FarviewTransform){{0, 0, 1}, {0, 0, 0, 1}, {1, 1, 1}}));
    EXPECT(OK, farview_entity_find(session, nearer, "cube", &id));
    EXPECT(OK, farview_target_resize(session, target, 8, 8));
    EXPECT(OK, farview_run_frame(session, 0, true));
    EXPECT(OK, farview_ticket_read_pick(session, ticket, true, &pick));
    ASSERT(pick.entity == id && fabs(pick.depth - 1.5) < 1e-4);

    EXPECT(OK, farview_session_create(FARVIEW_VALIDATE, &other));
    EXPECT(STALE_ID, farview_target_resize(other, target, 4, 4));
    EXPECT(OK, farview_session_destroy(other));
    EXPECT(OK, farview_entity_destroy(session, root));
    EXPECT(STALE_ID, farview_entity_set_transform(session, cube, &back));
    EXPECT(STALE_ID, farview_run_frame(session, 0, true));
    EXPECT(OK, farview_target_destroy(session, target));
    EXPECT(STALE_ID, farview_view_set_viewport(session, view, 0, 0, 4, 4));
    EXPECT(OK, farview_run_frame(session, 0, true));
    EXPECT(OK, farview_session_destroy(session));
    EXPECT(STALE_ID, farview_session_destroy(session));
    return 0;
}
