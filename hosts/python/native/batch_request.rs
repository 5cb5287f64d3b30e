//! What Python asks a batch to be made with, and the library's options for that.

use crate::{
    assets::{Material, Mesh},
    cameras::calibrated_size,
    dlpack::DataType,
    entity_paths::EntityFinder,
    errors::Result,
    joints,
    labels::LabelOptions,
    render::Moment,
    stage::Stage,
};
use anyhow::{Context, anyhow, ensure};
use bytemuck::pod_collect_to_vec;
use farview::{
    ActiveCameraRenderProfile, BatchOptions, BatchOutput, Camera, Entity, JointValues, Kinematics, Lens, Lidar,
    WorldValue, glam::DVec3,
};
use pyo3::prelude::*;

const OUTPUTS: [(&str, BatchOutput, DataType); 12] = [
    ("color", BatchOutput::Color, DataType::U8),
    ("radiance", BatchOutput::Radiance, DataType::F32),
    ("depth", BatchOutput::Depth, DataType::F32),
    ("normals", BatchOutput::Normals, DataType::F32),
    ("ids", BatchOutput::Ids, DataType::I32),
    ("classes", BatchOutput::Classes, DataType::I32),
    ("flow", BatchOutput::Flow, DataType::F32),
    ("ranges", BatchOutput::Ranges, DataType::F32),
    ("boxes", BatchOutput::Boxes, DataType::F32),
    ("poses", BatchOutput::Poses, DataType::F32),
    ("intrinsics", BatchOutput::Intrinsics, DataType::F32),
    ("extrinsics", BatchOutput::Extrinsics, DataType::F32),
];

const VALUES: [(&str, WorldValue); 10] = [
    ("scale", WorldValue::Scale),
    ("visible", WorldValue::Visible),
    ("color", WorldValue::Color),
    ("roughness", WorldValue::Roughness),
    ("material", WorldValue::Material),
    ("mesh", WorldValue::Mesh),
    ("light_color", WorldValue::LightColor),
    ("light_intensity", WorldValue::LightIntensity),
    ("intrinsics", WorldValue::Intrinsics),
    ("background", WorldValue::Background),
];

pub type Output = (&'static str, BatchOutput, DataType);

pub fn value_named(name: &str) -> Result<WorldValue> {
    Ok(VALUES.into_iter().find(|(own, _)| *own == name).with_context(|| format!("there is no value {name:?}"))?.1)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request {
    pub options: Vec<String>,
    pub cuda_index: Option<i32>,
    pub moment: Moment,
    worlds: u32,
    bodies: Vec<String>,
    joints: Vec<String>,
    cameras: Option<Vec<String>>,
    outputs: Vec<String>,
    /// Each with its camera, or with `None` for all, whether it is a fisheye, and its coefficients.
    lenses: Vec<(Option<String>, bool, Vec<f64>)>,
    /// Each with its entity, its directions as `f64`, and its near and far distances and its resolution.
    lidars: Vec<(String, Vec<u8>, [f64; 3])>,
    meshes: Vec<Py<Mesh>>,
    materials: Vec<Py<Material>>,
    labelled: Option<Vec<String>>,
    seed: u64,
    /// Whether the defaults are a batch's, and not the command line's.
    is_for_speed: bool,
}

impl Request {
    pub fn outputs(&self) -> Vec<Output> {
        OUTPUTS.into_iter().filter(|(name, ..)| self.outputs.iter().any(|wanted| wanted == name)).collect()
    }

    /// The library leaves out an id that no object has, which would shift the rows that the caller expects.
    pub fn check_labelled(&self, options: &BatchOptions, batch: &farview::Batch) -> anyhow::Result<()> {
        for (name, id) in self.labelled.iter().flatten().zip(options.labelled_ids.iter().flatten()) {
            let is_labelled = batch.labels().iter().any(|(own, _)| own == id);
            ensure!(
                is_labelled,
                "labelled: {name:?} is not an object; name it in wholes to label all that is under it"
            );
        }
        Ok(())
    }

    pub fn kinematics(&self, stage: &Stage) -> Result<Kinematics> {
        let world = &stage.session.world;
        let mut finder = EntityFinder::new(world, stage.scene.root);
        let bodies = self.bodies.iter().map(|name| finder.find(name).context("bodies"));
        let bodies = bodies.collect::<anyhow::Result<Vec<_>>>()?;
        let robots = Vec::from_iter(world.query::<(Entity, &JointValues)>().iter().map(|(robot, _)| robot));
        let all = joints::joints_of(world, robots);
        let find = |name: &String| joints::find(&all, name, &mut finder).map(|it| (it.robot, it.joint.name.as_str()));
        let joints = self.joints.iter().map(find).collect::<anyhow::Result<Vec<_>>>().context("joints")?;
        Ok(Kinematics::new(world, &bodies, &joints)?)
    }

    pub fn batch_options(&self, stage: &mut Stage, labels: &LabelOptions, bodies: &[Entity]) -> Result<BatchOptions> {
        let labels = labels.labels(stage)?;
        let world = &stage.session.world;
        let mut finder = EntityFinder::new(world, stage.scene.root);
        let mut find = |argument: &'static str, name: &str| finder.find(name).context(argument);
        let mut find_all = |argument, names: &[String]| {
            names.iter().map(|name| find(argument, name)).collect::<anyhow::Result<Vec<Entity>>>()
        };
        let labelled = self.labelled.as_deref().map(|names| find_all("labelled", names)).transpose()?;
        if let Some(names) = &self.cameras {
            stage.scene.cameras = find_all("cameras", names)?;
            let is_other = |&(_, &entity): &(_, &Entity)| world.get::<Camera>(entity).is_none();
            if let Some((name, _)) = names.iter().zip(&stage.scene.cameras).find(is_other) {
                Err(anyhow!("cameras: {name:?} is not a camera"))?;
            }
        }
        let size =
            calibrated_size(world, &stage.scene.cameras, stage.options.size)?.unwrap_or(stage.options.view_size());

        let mut options = BatchOptions::new(self.worlds, size.x, size.y).with_bodies(bodies).with_seed(self.seed);
        options.labelled_ids =
            labelled.map(|entities| entities.into_iter().map(|entity| labels.id_of(world, entity)).collect());
        options.labels = labels;
        options.outputs = self.outputs().into_iter().map(|(_, output, _)| output).collect();
        options.meshes = self.meshes.iter().map(|mesh| mesh.get().0.clone()).collect();
        options.materials = self.materials.iter().map(|material| material.get().0.clone()).collect();
        for (camera, is_fisheye, coefficients) in &self.lenses {
            let lens = if *is_fisheye { Lens::fisheye(coefficients)? } else { Lens::distorted(coefficients)? };
            let cameras = camera
                .as_ref()
                .map_or(Ok(stage.scene.cameras.clone()), |name| find_all("lens", std::slice::from_ref(name)))?;
            options.lenses.extend(cameras.into_iter().map(|camera| (camera, lens)));
        }
        for (name, directions, [near, far, resolution]) in &self.lidars {
            let lidar = Lidar::new(pod_collect_to_vec::<u8, DVec3>(directions))
                .with_near(*near)
                .with_far(*far)
                .with_resolution_degrees(*resolution);
            options.lidars.push((find("lidars", name)?, lidar));
        }

        if self.is_for_speed {
            // They go under the keywords, as a project's settings do.
            let world = &mut stage.session.world;
            *world.project_settings_mut() =
                ActiveCameraRenderProfile::new(&world.snapshot(), DVec3::ZERO, &options.settings).settings;
            stage.scene.fits_shadows = false;
        }
        Ok(stage.batch_options(options)?)
    }
}
