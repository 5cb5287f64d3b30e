//! Runs the compute passes that users add to their views.
//!
//! A pass never writes an image that it can read. Each that it writes is a new one, which starts as a copy of the last.

use super::{exposure::Exposures, g_buffer::GBuffer, post_color::PostColor, target::Target, view_batch::ViewBatch};
use crate::{
    Result,
    render::{
        frame_view::{FrameView, PreparedPass},
        gpu,
        graph::{Graph, ImageDesc, RESIDENT, ViewImages, Views},
        shaders,
        view_pass::{PassImage, PassPoint, intern},
    },
    vulkan::{Access, Format, Image},
};
use glam::{DVec2, Mat3};
use std::{collections::HashMap, sync::Arc};

const COLOR: ImageDesc = ImageDesc::storage("colour of a user's pass", Format::RGBA16_FLOAT);
const OWN: ImageDesc = ImageDesc::storage("image of a user's pass", Format::RGBA32_FLOAT);

pub(super) struct UserPasses<'a> {
    exposure: &'a Exposures,
    target: &'a Target<'a>,
    /// By the view's index, the pass's index there, and the image. They last for the whole frame.
    written: HashMap<(usize, usize, &'static str), Arc<Image>>,
    /// What the last frame left in each history, by the view's index and its name.
    previous: HashMap<(usize, &'static str), Arc<Image>>,
}

impl<'a> UserPasses<'a> {
    pub fn prepare(graph: &mut Graph, views: &Views, exposure: &'a Exposures, target: &'a Target<'a>) -> Result<Self> {
        let mut own = Self { exposure, target, written: HashMap::new(), previous: HashMap::new() };
        for view in views.iter() {
            let mut newest = HashMap::new();
            for (index, prepared) in in_order(view) {
                for &image in &prepared.pass.desc.writes {
                    let (PassImage::Own(name) | PassImage::History(name)) = image else { continue };
                    let written = graph.transient_image(OWN, view.size())?;
                    newest.extend((image == PassImage::History(name)).then(|| (name, written.clone())));
                    own.written.insert((view.index, index, name), written);
                }
            }
            for (name, image) in newest {
                let mut kept = view.stack.history.image(intern(&format!("a user's {name}")));
                // After a cut or a resize, there is no last projection.
                kept.take_if(|_| view.stack.previous_projection.is_none());
                if !graph.frame.complete {
                    own.previous.extend(kept.replace(image).map(|previous| ((view.index, name), previous)));
                }
            }
        }
        Ok(own)
    }

    pub fn after_opaque(
        &self,
        graph: &mut Graph,
        batch: &ViewBatch,
        g_buffer: &GBuffer,
        radiance: &ViewImages,
    ) -> Result<()> {
        for band in batch.bands.iter().filter(|band| has_passes(band.view, PassPoint::AfterOpaque)) {
            let Some(image) = radiance.get(band.view) else { continue };
            let alone = Views::new([(band.view, band.shaded.clone())]);
            let result = self.run(graph, &alone, PassPoint::AfterOpaque, g_buffer, radiance, image.clone())?;
            self.copy(graph, &alone, radiance, Some(&result), Some(image))?;
        }
        Ok(())
    }

    pub fn before_tone_map(
        &self,
        graph: &mut Graph,
        views: &Views,
        g_buffer: &GBuffer,
        color: &mut PostColor,
    ) -> Result<()> {
        if !views.iter().any(|view| has_passes(view, PassPoint::BeforeToneMap)) {
            return Ok(());
        }
        color.replace_images(views, |images| {
            let run = |view: &FrameView| {
                let Some(image) = images.get(view).filter(|_| has_passes(view, PassPoint::BeforeToneMap)) else {
                    return Ok(None);
                };
                self.run(graph, &Views::whole([view]), PassPoint::BeforeToneMap, g_buffer, images, image.clone())
                    .map(Some)
            };
            let results = views.iter().map(run).collect::<Result<_>>()?;
            Ok(ViewImages::from_parts(vec![COLOR.name], views, results).or(images, views))
        })
    }

    pub fn after_tone_map(&self, graph: &mut Graph, views: &Views, g_buffer: &GBuffer) -> Result<()> {
        let none = ViewImages::default();
        for view in views.iter().filter(|view| has_passes(view, PassPoint::AfterToneMap) && !view.visible.is_empty()) {
            let alone = Views::whole([view]);
            let image = graph.transient_image(COLOR, view.size())?;
            self.copy(graph, &alone, &none, None, Some(&image))?;
            let result = self.run(graph, &alone, PassPoint::AfterToneMap, g_buffer, &none, image)?;
            self.copy(graph, &alone, &none, Some(&result), None)?;
        }
        Ok(())
    }

    /// Runs one view's passes at one point, and returns its colour after them. `handle` declares `color`, unless that is ours.
    fn run(
        &self,
        graph: &mut Graph,
        alone: &Views,
        point: PassPoint,
        g_buffer: &GBuffer,
        handle: &ViewImages,
        mut color: Arc<Image>,
    ) -> Result<Arc<Image>> {
        let view = alone.iter().next().expect("it has one view");
        for (index, prepared) in in_order(view).filter(|(_, prepared)| prepared.pass.desc.point == point) {
            let desc = &prepared.pass.desc;
            let before = color.clone();
            if desc.writes.contains(&PassImage::Color) {
                color = graph.transient_image(COLOR, view.size())?;
            }
            let texture = |image: Option<&Arc<Image>>| image.map_or(gpu::NONE, |image| image.texture_index());
            let input = |image: PassImage| match image {
                PassImage::Color => Some(&before),
                PassImage::Depth | PassImage::Normals => g_buffer.shapes.get(view),
                PassImage::Ids | PassImage::Motion => g_buffer.motions.get(view),
                PassImage::Own(_) => self.last_written(view, index, image),
                PassImage::History(name) => self.previous.get(&(view.index, name)),
            };
            let mut row = describe(graph, view, prepared);
            row.inputs.iter_mut().zip(&desc.reads).for_each(|(place, &image)| *place = texture(input(image)));
            let is_lost = |&image: &PassImage| matches!(image, PassImage::History(_)) && input(image).is_none();
            row.has_history &= u32::from(!desc.reads.iter().any(is_lost));
            // The shader takes the view's size from its last input.
            row.inputs[gpu::PASS_INPUTS as usize - 1] = before.texture_index();
            for (place, &image) in row.outputs.iter_mut().zip(&desc.writes) {
                let written = match image {
                    PassImage::Own(name) | PassImage::History(name) => &self.written[&(view.index, index, name)],
                    _ => &color,
                };
                *place = gpu::PassOutput {
                    image: storage_index(Some(written)),
                    initial: texture(self.last_written(view, index, image).or(input(image))),
                    is_color: (image == PassImage::Color).into(),
                };
            }

            let mut pass = graph.pass_over(desc.name, alone);
            pass.use_pipelines(&prepared.program.pipelines);
            pass.read(handle);
            pass.read(&g_buffer.shapes);
            pass.read(&g_buffer.motions);
            pass.access(COLOR.name, Access::Write);
            pass.access(OWN.name, Access::Write);
            // Its textures are among the scenes' assets.
            pass.access(RESIDENT, Access::Read);
            let constants = gpu::ViewPassConstants { row: pass.table(&[row]), exposure: pass.read(self.exposure) };
            pass.dispatch_pixels(shaders::VIEW_PASS_COMP, &constants)?;
        }
        Ok(color)
    }

    /// What the last of the passes before this one wrote to one of the user's images.
    fn last_written(&self, view: &FrameView, pass: usize, image: PassImage) -> Option<&Arc<Image>> {
        let (PassImage::Own(name) | PassImage::History(name)) = image else { return None };
        let earlier = in_order(view).take_while(|&(index, _)| index != pass);
        let (writer, _) = earlier.filter(|(_, prepared)| prepared.pass.desc.writes.contains(&image)).last()?;
        self.written.get(&(view.index, writer, name))
    }

    /// `None` stands for the target.
    fn copy(
        &self,
        graph: &mut Graph,
        alone: &Views,
        handle: &ViewImages,
        from: Option<&Arc<Image>>,
        to: Option<&Arc<Image>>,
    ) -> Result<()> {
        let mut pass = graph.pass_over("copy colour", alone);
        pass.write(handle);
        pass.access(COLOR.name, Access::Write);
        let constants = gpu::CopyColorConstants {
            source: storage_index(from),
            destination: storage_index(to),
            target: pass.write(self.target),
        };
        pass.dispatch_pixels(shaders::COPY_COLOR_COMP, &constants)
    }
}

fn storage_index(image: Option<&Arc<Image>>) -> u32 {
    image.and_then(|image| image.storage_index()).unwrap_or(gpu::NONE)
}

fn has_passes(view: &FrameView, point: PassPoint) -> bool {
    view.passes.iter().any(|prepared| prepared.pass.desc.point == point)
}

/// A complete frame owes nothing to earlier ones.
fn has_history(graph: &Graph, view: &FrameView) -> bool {
    view.stack.previous_projection.is_some() && !graph.frame.complete
}

/// A view's passes with their indices, in the order in which they run.
fn in_order<'v>(view: &FrameView<'v>) -> impl Iterator<Item = (usize, &'v PreparedPass)> + use<'v> {
    let passes = view.passes;
    let at = move |point| passes.iter().enumerate().filter(move |(_, prepared)| prepared.pass.desc.point == point);
    [PassPoint::AfterOpaque, PassPoint::BeforeToneMap, PassPoint::AfterToneMap].into_iter().flat_map(at)
}

/// It has no images yet.
fn describe(graph: &Graph, view: &FrameView, prepared: &PreparedPass) -> gpu::ViewPassRow {
    let [origins, ends] = [0.0, 1.0].map(|depth| {
        let [corner, right, down] =
            [DVec2::ZERO, DVec2::X, DVec2::Y].map(|pixel| view.projection.relative_point(pixel, depth));
        Mat3::from_cols((right - corner).as_vec3(), (down - corner).as_vec3(), corner.as_vec3())
    });
    gpu::ViewPassRow {
        arguments: prepared.arguments,
        inputs: [gpu::NONE; _],
        outputs: bytemuck::Zeroable::zeroed(),
        origins,
        directions: ends - origins,
        time: graph.frame.time as f32,
        delta: view.stack.elapsed as f32,
        seed: view.stack.subframes.seed,
        has_history: has_history(graph, view).into(),
    }
}
