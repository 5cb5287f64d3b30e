// farview's C API, generated from hosts/c by cbindgen. docs/c.md is its manual.
//
// Any thread may make any call. An id is never 0 and never used twice. A pointer must be null, which is an error, or
// valid for its type during the call; text is UTF-8 that ends with a zero.
//
// No struct, constant or signature here will change. Later versions only add new ones.

#ifndef FARVIEW_H
#define FARVIEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The version of this header. It rises with each release that adds to it.
#define FARVIEW_API_VERSION 1

// Four bytes a pixel: sRGB, premultiplied by alpha.
#define FARVIEW_COLOR 1

// Four floats a pixel: nits before exposure, and coverage.
#define FARVIEW_RADIANCE 2

// One float a pixel: metres along the view's axis, or infinity.
#define FARVIEW_DEPTH 3

// Three floats a pixel: the normal in the world's axes, or zeros.
#define FARVIEW_NORMALS 4

// Loads the validation layer. `farview_session_destroy` reports what it found.
#define FARVIEW_VALIDATE 1

// `display` is a `Display *`, and `window` a `Window`.
#define FARVIEW_XLIB 1

// `display` is an `xcb_connection_t *`, and `window` an `xcb_window_t`.
#define FARVIEW_XCB 2

// `display` is a `wl_display *`, and `window` a `wl_surface *`.
#define FARVIEW_WAYLAND 3

// `display` is an `HINSTANCE`, and `window` an `HWND`.
#define FARVIEW_WIN32 4

// How a call ended. Later versions may add codes, which are all failures.
enum FarviewStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
  // It worked.
  FARVIEW_STATUS_OK = 0,
  // The GPU has not finished the picture yet. It is no failure.
  FARVIEW_STATUS_PENDING = 1,
  // A pointer is null.
  FARVIEW_STATUS_NULL_POINTER = 2,
  // An id was never given out for this kind of thing in this session, or its thing is gone.
  FARVIEW_STATUS_STALE_ID = 3,
  // An argument makes no sense, or is beyond a limit.
  FARVIEW_STATUS_INVALID = 4,
  // A file cannot be read, or is damaged.
  FARVIEW_STATUS_FILE = 5,
  // There is no suitable driver, device or validation layer.
  FARVIEW_STATUS_NO_DEVICE = 6,
  // The GPU or the host has no memory left. The session can go on.
  FARVIEW_STATUS_OUT_OF_MEMORY = 7,
  // See `farview_reopen_device`.
  FARVIEW_STATUS_DEVICE_LOST = 8,
  // The validation layer found something.
  FARVIEW_STATUS_VALIDATION = 9,
  // A bug in farview. The session can only be destroyed.
  FARVIEW_STATUS_PANIC = 10,
  // Any other failure.
  FARVIEW_STATUS_FAILED = 11,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum FarviewStatus FarviewStatus;
#else
typedef int32_t FarviewStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A world, and the renderer that draws it.
typedef uint64_t FarviewSession;

// One picture of the world, in one rectangle of one target.
typedef uint64_t FarviewView;

// A claim on what the next frame draws. It ends when it has been read, or is cancelled.
typedef uint64_t FarviewTicket;

// A coordinate frame, and whatever is in it.
typedef uint64_t FarviewEntity;

// What a view showed in one pixel.
typedef struct FarviewPick {
  // 0 for the background, or for an entity that has been destroyed since.
  FarviewEntity entity;
  // Metres along the view's axis; infinity for the background.
  float depth;
} FarviewPick;

// A window or an image.
typedef uint64_t FarviewTarget;

// A native window. It must stay open until its target has been destroyed, or its session.
typedef struct FarviewWindow {
  // `FARVIEW_XLIB`, `FARVIEW_XCB`, `FARVIEW_WAYLAND` or `FARVIEW_WIN32`.
  uint32_t system;
  // The connection or module that it belongs to.
  void *display;
  // Its id, or its pointer as a number.
  uint64_t window;
} FarviewWindow;

// A frame within its parent's. Cameras look, and suns shine, along -Z, and +Y is up.
typedef struct FarviewTransform {
  // In metres.
  double translation[3];
  // A quaternion's x, y, z and w. It is normalised.
  double rotation[4];
  // Along each axis.
  double scale[3];
} FarviewTransform;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The `FARVIEW_API_VERSION` of the library that is loaded. It has all that headers up to that version declare.
uint32_t farview_api_version(void);

// Asks for a view's next picture: `FARVIEW_COLOR`, `FARVIEW_RADIANCE`, `FARVIEW_DEPTH` or `FARVIEW_NORMALS`.
FarviewStatus farview_view_request(FarviewSession session, FarviewView view, uint32_t output, FarviewTicket *ticket);

// Asks what a view's next frame shows in one pixel of its viewport.
FarviewStatus farview_view_pick(FarviewSession session,
                                FarviewView view,
                                uint32_t x,
                                uint32_t y,
                                FarviewTicket *ticket);

// Copies a picture, top row first, into exactly as many `bytes` as its viewport needs. Without `wait`, it gives
// `FARVIEW_STATUS_PENDING` until the GPU has finished.
FarviewStatus farview_ticket_read(FarviewSession session, FarviewTicket ticket, bool wait, void *pixels, size_t bytes);

// The same for a pick.
FarviewStatus farview_ticket_read_pick(FarviewSession session,
                                       FarviewTicket ticket,
                                       bool wait,
                                       struct FarviewPick *pick);

// Ends a ticket without reading it.
FarviewStatus farview_ticket_cancel(FarviewSession session, FarviewTicket ticket);

// Makes an empty world, and opens the best device. `flags` is 0 or `FARVIEW_VALIDATE`.
FarviewStatus farview_session_create(uint32_t flags, FarviewSession *session);

// Ends a session and all that it holds. Its windows may be closed afterwards.
FarviewStatus farview_session_destroy(FarviewSession session);

// Draws every target once, showing the moment `seconds`. A complete frame leaves nothing for a later one, however long
// that takes. A view that fails does not keep the others from being drawn.
FarviewStatus farview_run_frame(FarviewSession session, double seconds, bool complete);

// Starts afresh on a device after `FARVIEW_STATUS_DEVICE_LOST`. Only unread tickets are lost.
FarviewStatus farview_reopen_device(FarviewSession session);

// Why this thread's last failed call did. The text lasts until its next one.
const char *farview_last_error(void);

// Adds an image to draw into.
FarviewStatus farview_target_create_offscreen(FarviewSession session,
                                              uint32_t width,
                                              uint32_t height,
                                              FarviewTarget *target);

// Adds a target that presents to a window, which is now `width` by `height` physical pixels.
FarviewStatus farview_target_create_window(FarviewSession session,
                                           const struct FarviewWindow *window,
                                           uint32_t width,
                                           uint32_t height,
                                           FarviewTarget *target);

// Gives a target a new size from the next frame on. A width or height of 0 suspends it.
FarviewStatus farview_target_resize(FarviewSession session, FarviewTarget target, uint32_t width, uint32_t height);

// Removes a target and its views. For a window it waits for the GPU, so that the window can be closed at once.
FarviewStatus farview_target_destroy(FarviewSession session, FarviewTarget target);

// Adds a view that fills a target. It follows a file's camera entity, or with 0 has a perspective camera of its own.
FarviewStatus farview_view_create(FarviewSession session,
                                  FarviewTarget target,
                                  FarviewEntity camera,
                                  FarviewView *view);

// Removes a view.
FarviewStatus farview_view_destroy(FarviewSession session, FarviewView view);

// Gives a view a pose in the world, in place of its camera's. The scale is ignored.
FarviewStatus farview_view_set_pose(FarviewSession session, FarviewView view, const struct FarviewTransform *transform);

// Gives a perspective view a vertical field of view, in place of its camera's.
FarviewStatus farview_view_set_fov(FarviewSession session, FarviewView view, double degrees);

// Keeps a view to a rectangle of pixels, counted from its target's top left.
FarviewStatus farview_view_set_viewport(FarviewSession session,
                                        FarviewView view,
                                        int32_t x,
                                        int32_t y,
                                        uint32_t width,
                                        uint32_t height);

// Replaces the settings in which a view differs from its project. They are written as in a scene's volumes, such as
// `(exposure: Ev100(12), anti_aliasing: Taa, gi: Raster)`.
FarviewStatus farview_view_set_settings(FarviewSession session, FarviewView view, const char *settings);

// Adds a glTF, OBJ, STL, PLY, COLLADA or URDF file, or a scene .ron with its project's settings, under a new entity.
FarviewStatus farview_load(FarviewSession session, const char *path, FarviewEntity *root);

// Adds a white sun of `lux`, which shines along its entity's -Z, and `ambient_nits` from all around.
FarviewStatus farview_add_daylight(FarviewSession session, float lux, float ambient_nits, FarviewEntity *entity);

// Finds the entity of this name that is nearest below `root`, or gives 0.
FarviewStatus farview_entity_find(FarviewSession session, FarviewEntity root, const char *name, FarviewEntity *entity);

// Gives an entity's parent, or 0 for a root. A model's meshes can lie below its named nodes.
FarviewStatus farview_entity_parent(FarviewSession session, FarviewEntity entity, FarviewEntity *parent);

// Places an entity, and with it its descendants.
FarviewStatus farview_entity_set_transform(FarviewSession session,
                                           FarviewEntity entity,
                                           const struct FarviewTransform *transform);

// Removes an entity and its descendants.
FarviewStatus farview_entity_destroy(FarviewSession session, FarviewEntity entity);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* FARVIEW_H */
