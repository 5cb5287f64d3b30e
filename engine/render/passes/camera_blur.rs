//! Depth of field and motion blur, as filters of the anti-aliased picture; see shaders/camera_blur.
//!
//! The reference path tracer has no filter for depth of field. It sees each sample from another point of the lens.

use super::{g_buffer::GBuffer, post_color::PostColor};
use crate::{
    Result,
    render::{
        frame_view::FrameView,
        gpu,
        graph::{Graph, ImageDesc, ViewImages, Views},
        shaders,
    },
    vulkan::{Format, Shader, Work},
};
use glam::Vec2;

const SPREADS: ImageDesc = ImageDesc::storage("blur kernels", Format::RGBA16_FLOAT);
const TILES: ImageDesc = ImageDesc::storage("widest blur by tile", Format::RGBA16_FLOAT);
const BLURRED: ImageDesc = ImageDesc::storage("camera blur", Format::RGBA16_FLOAT);
/// A tile is the view's height divided by this, so that a blur may be as wide in a picture of any size.
const TILES_DOWN: u32 = 64;
const MIN_TILE_SIZE: u32 = 8;

/// `transmittance` goes with the colour, so it is blurred alike.
pub(super) fn apply(
    graph: &mut Graph,
    views: &Views,
    g_buffer: &GBuffer,
    color: &mut PostColor,
    transmittance: &mut ViewImages,
) -> Result<()> {
    let effects = [("depth of field", false), ("motion blur", true)];
    for (name, is_motion) in effects {
        let is_on = |view: &FrameView| if is_motion { view.has_motion_blur() } else { view.filters_depth_of_field() };
        if !views.iter().any(is_on) {
            continue;
        }
        let none = ViewImages::default();
        let mut blur = Blur { name, is_motion, views, g_buffer, spreads: ViewImages::default() };
        let whole = |view: &FrameView| is_on(view).then(|| view.size());
        blur.spreads = blur.run(graph, shaders::SPREADS_COMP, SPREADS, &none, &color.images, whole)?;
        let tile_grid =
            |view: &FrameView| is_on(view).then(|| view.size().map(|pixels| pixels.div_ceil(tile_size(view))));
        let own_tiles = blur.run(graph, shaders::WIDEST_KERNELS_COMP, TILES, &none, &none, tile_grid)?;
        let tiles = blur.run(graph, shaders::WIDEST_KERNELS_COMP_NEIGHBOURS, TILES, &own_tiles, &none, tile_grid)?;
        let mut blurred = |source: &ViewImages| -> Result<ViewImages> {
            let size_of = |view: &FrameView| source.size(view).filter(|_| is_on(view));
            let pixels = views.iter().filter_map(size_of).map(|size| size.as_u64vec2().element_product());
            let taps = (2 * steps(graph) as u64).pow(2);
            graph.recorder().add_work(Work::PIXEL * (pixels.sum::<u64>() * taps / 16));
            Ok(blur.run(graph, shaders::BLUR_COMP, BLURRED, &tiles, source, size_of)?.or(source, views))
        };
        color.replace_images(views, &mut blurred)?;
        color.unlit_share = blurred(&color.unlit_share)?;
        *transmittance = blurred(transmittance)?;
    }
    Ok(())
}

struct Blur<'a> {
    name: &'static str,
    is_motion: bool,
    views: &'a Views<'a>,
    g_buffer: &'a GBuffer,
    spreads: ViewImages,
}

impl Blur<'_> {
    /// Runs one of the shaders over new images.
    fn run(
        &self,
        graph: &mut Graph,
        shader: Shader,
        desc: ImageDesc,
        tiles: &ViewImages,
        source: &ViewImages,
        size_of: impl Fn(&FrameView) -> Option<glam::UVec2>,
    ) -> Result<ViewImages> {
        let destination = graph.transient_images(desc, self.views, &size_of)?;
        let steps = steps(graph);
        let covered = self.views.sized(size_of);
        let mut pass = graph.pass_over(self.name, &covered);
        let constants = gpu::CameraBlurConstants {
            settings: pass.per_view(|view| self.settings(view, steps)),
            shapes: pass.read(&self.g_buffer.shapes),
            motions: pass.read(&self.g_buffer.motions),
            spreads: pass.read(&self.spreads),
            tiles: pass.read(tiles),
            source: pass.read(source),
            destination: pass.write(&destination),
        };
        pass.dispatch_pixels(shader, &constants)?;
        Ok(destination)
    }

    fn settings(&self, view: &FrameView, steps: i32) -> gpu::CameraBlur {
        let lens = view.settings().depth_of_field;
        let reach = lens.aperture / 2.0 * view.projection.focal.y as f32;
        gpu::CameraBlur {
            confusion: Vec2::new(reach / lens.focus_distance, -reach),
            shutter: if self.is_motion { view.settings().motion_blur.shutter } else { 0.0 },
            tile_size: tile_size(view) as i32,
            steps,
            seed: view.stack.subframes.seed,
        }
    }
}

fn tile_size(view: &FrameView) -> u32 {
    (view.size().y / TILES_DOWN).max(MIN_TILE_SIZE)
}

fn steps(graph: &Graph) -> i32 {
    if graph.frame.complete { 12 } else { 5 }
}
