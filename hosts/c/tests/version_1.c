// What programs that were built against version 1 of the header rely on. Never edit it: a new version adds a file.

#include "expect.h"

#define IS(name, value) _Static_assert(FARVIEW_##name == value, #name);
#define SIZE(type, bytes) _Static_assert(sizeof(type) == bytes, #type);
#define FIELD(type, field, kind, offset) \
    _Static_assert(offsetof(type, field) == offset && _Generic(((type *)0)->field, kind: 1, default: 0), #field);
#define CALL(name, ...) int32_t (*const name)(__VA_ARGS__) = farview_##name;

IS(COLOR, 1) IS(RADIANCE, 2) IS(DEPTH, 3) IS(NORMALS, 4)
IS(VALIDATE, 1)
IS(XLIB, 1) IS(XCB, 2) IS(WAYLAND, 3) IS(WIN32, 4)
IS(STATUS_OK, 0) IS(STATUS_PENDING, 1) IS(STATUS_NULL_POINTER, 2) IS(STATUS_STALE_ID, 3) IS(STATUS_INVALID, 4)
IS(STATUS_FILE, 5) IS(STATUS_NO_DEVICE, 6) IS(STATUS_OUT_OF_MEMORY, 7) IS(STATUS_DEVICE_LOST, 8)
IS(STATUS_VALIDATION, 9) IS(STATUS_PANIC, 10) IS(STATUS_FAILED, 11)

SIZE(FarviewPick, 16)
FIELD(FarviewPick, entity, uint64_t, 0)
FIELD(FarviewPick, depth, float, 8)
SIZE(FarviewWindow, 24)
FIELD(FarviewWindow, system, uint32_t, 0)
FIELD(FarviewWindow, display, void *, 8)
FIELD(FarviewWindow, window, uint64_t, 16)
SIZE(FarviewTransform, 80)
FIELD(FarviewTransform, translation, double *, 0)
FIELD(FarviewTransform, rotation, double *, 24)
FIELD(FarviewTransform, scale, double *, 56)

typedef uint64_t Id;
CALL(session_create, uint32_t, Id *)
CALL(session_destroy, Id)
CALL(run_frame, Id, double, bool)
CALL(reopen_device, Id)
CALL(load, Id, const char *, Id *)
CALL(add_daylight, Id, float, float, Id *)
CALL(entity_find, Id, Id, const char *, Id *)
CALL(entity_parent, Id, Id, Id *)
CALL(entity_set_transform, Id, Id, const FarviewTransform *)
CALL(entity_destroy, Id, Id)
CALL(target_create_offscreen, Id, uint32_t, uint32_t, Id *)
CALL(target_create_window, Id, const FarviewWindow *, uint32_t, uint32_t, Id *)
CALL(target_resize, Id, Id, uint32_t, uint32_t)
CALL(target_destroy, Id, Id)
CALL(view_create, Id, Id, Id, Id *)
CALL(view_destroy, Id, Id)
CALL(view_set_pose, Id, Id, const FarviewTransform *)
CALL(view_set_fov, Id, Id, double)
CALL(view_set_viewport, Id, Id, int32_t, int32_t, uint32_t, uint32_t)
CALL(view_set_settings, Id, Id, const char *)
CALL(view_request, Id, Id, uint32_t, Id *)
CALL(view_pick, Id, Id, uint32_t, uint32_t, Id *)
CALL(ticket_read, Id, Id, bool, void *, size_t)
CALL(ticket_read_pick, Id, Id, bool, FarviewPick *)
CALL(ticket_cancel, Id, Id)
const char *(*const last_error)(void) = farview_last_error;
uint32_t (*const api_version)(void) = farview_api_version;

int main(void) {
    ASSERT(api_version() == FARVIEW_API_VERSION && FARVIEW_API_VERSION >= 1);
    return 0;
}
