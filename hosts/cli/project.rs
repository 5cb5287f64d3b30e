//! Gives the settings that a project leaves out the values that they would have without a project.

use farview::{ProjectSettings, RenderSettings};

/// Only the settings in which a command's `defaults` can differ from the library's need to be listed.
pub fn with_defaults(project: &ProjectSettings, defaults: &RenderSettings) -> RenderSettings {
    let mut settings = project.values;
    macro_rules! default_unless_given {
        ($($first:ident $(.$inner:ident)?),*) => {$(
            if !project.gives(concat!(stringify!($first) $(, ".", stringify!($inner))?)) {
                settings.$first$(.$inner)? = defaults.$first$(.$inner)?;
            }
        )*};
    }
    default_unless_given!(exposure, anti_aliasing, bloom, dither, gi, local_shadows, shadows.distance);
    default_unless_given!(environment_shadows, ambient_occlusion, ambient_occlusion.radius);
    settings
}
