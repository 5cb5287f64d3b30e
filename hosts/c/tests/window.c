// Draws into an Xlib window, resizes it, and reads its pixels back from the X server.

#include "expect.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <threads.h>

// A present is shown a while after it is made.
static bool comes_to_show(FarviewSession session, Display *display, Window window, int x, unsigned long color) {
    for (int tries = 0; tries < 3000; tries++) {
        EXPECT(OK, farview_run_frame(session, 0, true));
        XImage *image = XGetImage(display, window, x, 10, 1, 1, AllPlanes, ZPixmap);
        bool is_shown = (XGetPixel(image, 0, 0) & 0xFFFFFF) == color;
        XDestroyImage(image);
        if (is_shown) return true;
        thrd_sleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
    return false;
}

int main(void) {
    Display *display = XOpenDisplay(NULL);
    ASSERT(display);
    Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 40, 30, 0, 0, 0);
    XMapWindow(display, window);
    XSync(display, False);

    uint64_t session, target, view;
    EXPECT(OK, farview_session_create(FARVIEW_VALIDATE, &session));
    EXPECT(OK, farview_target_create_window(session, &(FarviewWindow){FARVIEW_XLIB, display, window}, 40, 30, &target));
    EXPECT(OK, farview_view_create(session, target, 0, &view));
    EXPECT(OK, farview_view_set_settings(session, view, "(background: Color(1, 0, 1))"));
    ASSERT(comes_to_show(session, display, window, 39, 0xFF00FF));

    XResizeWindow(display, window, 90, 50);
    XSync(display, False);
    EXPECT(OK, farview_target_resize(session, target, 90, 50));
    ASSERT(comes_to_show(session, display, window, 89, 0xFF00FF));

    EXPECT(OK, farview_target_destroy(session, target));
    XDestroyWindow(display, window);
    XCloseDisplay(display);
    EXPECT(OK, farview_run_frame(session, 0, true));
    EXPECT(OK, farview_session_destroy(session));
    return 0;
}
