//! A batch of worlds, whose pictures go where its poses came from.

use crate::{
    batch_request::{Output, Request, value_named},
    cuda_arrays::pose_rows,
    devices::{Device, DeviceState},
    dlpack::{CudaArray, DataType, Drawing, Tensor},
    errors::{DeviceError, Result},
    host_array::HostArray,
    keywords::Keywords,
    process,
    render::{Named, named, on_stage},
    scene::Scene,
};
use bytemuck::pod_collect_to_vec;
use farview::{Entity, Kinematics, MeshRenderer, Poses, Step};
use parking_lot::Mutex;
use pyo3::{prelude::*, types::PyBytes};
use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

#[pyclass(frozen, module = "farview._native")]
pub struct Batch {
    device: Arc<Device>,
    /// It is locked after the device. It is `None` once it has been closed.
    batch: Mutex<Option<farview::Batch>>,
    outputs: Vec<Output>,
    worlds: usize,
    kinematics: Kinematics,
    #[pyo3(get)]
    bodies: Vec<Named>,
    #[pyo3(get)]
    cameras: Vec<Named>,
    #[pyo3(get)]
    lights: Vec<Named>,
    #[pyo3(get)]
    labels: Vec<Named>,
    /// Every id that its pictures can show.
    #[pyo3(get)]
    names: Vec<Named>,
}

impl Batch {
    /// Runs `work` without the GIL.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut farview::Batch, &mut DeviceState) -> Result<T> + Send,
    ) -> Result<T> {
        py.detach(|| {
            let mut state = self.device.lock()?;
            work(self.batch.lock().as_mut().ok_or(DeviceError("the batch has been closed".into()))?, &mut state)
        })
    }

    fn count_of(&self, worlds: Option<&[u32]>) -> usize {
        worlds.map_or(self.worlds, <[u32]>::len)
    }
}

fn step<'a>(poses: Poses<'a>, is_w_first: bool, worlds: Option<&'a [u32]>) -> Step<'a> {
    let mut step = Step::new(poses).with_is_w_first(is_w_first);
    step.worlds = worlds;
    step
}

/// In these methods, `worlds` is an array of `u32`.
#[pymethods]
impl Batch {
    #[new]
    fn new(py: Python<'_>, scene: &Scene, request: Request) -> Result<Self> {
        let Keywords { mut picture, labels } = Keywords::of(&scene.name, &request.options)?;
        py.detach(|| {
            let device = Device::open(&mut picture, request.cuda_index)?;
            on_stage(&mut *device.lock()?, scene, picture, &request.moment, |stage| {
                let kinematics = request.kinematics(stage)?;
                let options = request.batch_options(stage, &labels, kinematics.bodies())?;
                let batch = farview::Batch::new(&mut stage.session.renderer, &mut stage.session.world, &options)?;
                let world = &stage.session.world;
                let objects = Vec::from_iter(world.query::<(Entity, &MeshRenderer)>().iter().map(|(entity, _)| entity));
                let wholes =
                    BTreeSet::from_iter(objects.into_iter().map(|entity| options.labels.whole_of(world, entity)));
                request.check_labelled(&options, &batch)?;
                Ok(Self {
                    device: device.clone(),
                    outputs: request.outputs(),
                    worlds: options.worlds as usize,
                    bodies: named(stage, kinematics.bodies().iter().copied()),
                    kinematics,
                    cameras: named(stage, batch.cameras().iter().copied()),
                    lights: named(stage, batch.lights()),
                    labels: named(stage, batch.labels().iter().map(|&(_, entity)| entity)),
                    names: named(stage, wholes),
                    batch: Mutex::new(Some(batch)),
                })
            })
        })
    }

    /// The poses of all bodies, from those of the free ones and the values of the joints. All are arrays of `f64`.
    fn link_poses<'py>(
        &self,
        py: Python<'py>,
        worlds: usize,
        poses: &[u8],
        joints: &[u8],
    ) -> Result<Bound<'py, PyBytes>> {
        let poses =
            py.detach(|| self.kinematics.poses(worlds, &pod_collect_to_vec(poses), &pod_collect_to_vec(joints)))?;
        Ok(PyBytes::new(py, bytemuck::cast_slice(&poses)))
    }

    fn render_on_host(
        &self,
        py: Python<'_>,
        poses: &[u8],
        is_double: bool,
        is_w_first: bool,
        worlds: Option<&[u8]>,
    ) -> Result<HashMap<&'static str, HostArray>> {
        let worlds: Option<Vec<u32>> = worlds.map(pod_collect_to_vec);
        let count = self.count_of(worlds.as_deref());
        self.with(py, |batch, state| {
            let poses =
                if is_double { Poses::F64(&pod_collect_to_vec(poses)) } else { Poses::F32(&pod_collect_to_vec(poses)) };
            let mut pictures =
                batch.render(&mut state.stage.session.renderer, step(poses, is_w_first, worlds.as_deref()))?;
            let take = |&(name, output, data_type): &Output| {
                let shape = [vec![count], batch.shape(output)].concat();
                Ok((name, HostArray::of_picture(pictures.take(output)?, shape, data_type)))
            };
            self.outputs.iter().map(take).collect()
        })
    }

    /// `capsule` is a DLPack tensor. With `host_poses`, which are `f64`, it only says which GPU the pictures are for.
    fn render_on_gpu(
        &self,
        py: Python<'_>,
        capsule: &Bound<'_, PyAny>,
        host_poses: Option<&[u8]>,
        is_w_first: bool,
        worlds: Option<&[u8]>,
    ) -> Result<HashMap<&'static str, CudaArray>> {
        let worlds: Option<Vec<u32>> = worlds.map(pod_collect_to_vec);
        let count = self.count_of(worlds.as_deref());
        let tensor = Tensor::borrow(capsule)?;
        let host_poses: Option<Vec<f64>> = host_poses.map(pod_collect_to_vec);
        let rows = host_poses.is_none().then(|| pose_rows(&tensor, [count, self.bodies.len(), 7])).transpose()?;
        self.with(py, |batch, DeviceState { shared, stage }| {
            let renderer = &mut stage.session.renderer;
            let context = shared.context(renderer, tensor.device)?;
            let poses =
                shared.acquire(renderer, context, rows.as_ref().map_or(0, |rows| rows.count * rows.bytes) as u64)?;
            let acquire = |&(_, output, _): &Output| {
                shared.acquire(renderer, context, batch.bytes_per_world(output) * count as u64)
            };
            let buffers = self.outputs.iter().map(acquire).collect::<Result<Vec<_>>>()?;
            let timeline = shared.timeline(renderer, context)?;
            shared.end_step();

            // A tensor's deleter does not wait for the work that reads it, on whatever stream that is. So this waits for all
            // streams, which also covers the one that writes the poses.
            context.synchronize()?;
            // The last step may still read the buffer that the poses go to.
            renderer.finish()?;
            if let Some(rows) = rows.filter(|rows| rows.count > 0) {
                // SAFETY: the rows are those of the tensor, whose capsule is held, and the buffer was made for them.
                unsafe { context.pack(rows, poses.mapping.address) }?;
            }
            let poses = match &host_poses {
                Some(poses) => Poses::F64(bytemuck::cast_slice(poses)),
                None if tensor.data_type == DataType::F64 => Poses::SharedF64(&poses.buffer),
                None => Poses::SharedF32(&poses.buffer),
            };
            let destinations = Vec::from_iter(
                self.outputs.iter().zip(&buffers).map(|(&(_, output, _), shared)| (output, &shared.buffer)),
            );
            let mut draw = || -> Result<Drawing> {
                let value = timeline.begin_step()?;
                let request = step(poses, is_w_first, worlds.as_deref()).with_destinations(&destinations);
                let pictures = batch.render(renderer, request.with_semaphore((&timeline.semaphore, value)))?;
                Ok(Drawing { pictures, timeline: timeline.clone(), step: value })
            };
            let drawing = draw();
            // The caller may change or free the poses as soon as this returns.
            context.synchronize()?;
            let drawing = Arc::new(drawing?);

            let array = |(&(name, output, data_type), shared): (&Output, _)| {
                let shape = [vec![count], batch.shape(output)].concat();
                (name, CudaArray { drawing: drawing.clone(), shared, shape, data_type })
            };
            Ok(self.outputs.iter().zip(buffers).map(array).collect())
        })
    }

    fn value_shape(&self, py: Python<'_>, name: &str) -> Result<Vec<usize>> {
        self.with(py, |batch, _| Ok(batch.value_shape(value_named(name)?)))
    }

    fn set(&self, py: Python<'_>, name: &str, numbers: &[u8], worlds: Option<&[u8]>) -> Result<()> {
        let worlds: Option<Vec<u32>> = worlds.map(pod_collect_to_vec);
        self.with(py, |batch, state| {
            let outcome = batch.set(
                &mut state.stage.session.renderer,
                value_named(name)?,
                worlds.as_deref(),
                &pod_collect_to_vec(numbers),
            );
            Ok(outcome.map_err(|error| anyhow::Error::from(error).context(name.to_owned()))?)
        })
    }

    fn cut_history(&self, py: Python<'_>, worlds: Option<&[u8]>) -> Result<()> {
        let worlds: Option<Vec<u32>> = worlds.map(pod_collect_to_vec);
        self.with(py, |batch, state| Ok(batch.cut_history(&mut state.stage.session.renderer, worlds.as_deref())?))
    }

    /// The device's and its statistics, as JSON.
    fn report(&self, py: Python<'_>) -> Result<String> {
        self.with(py, |_, state| {
            let renderer = &mut state.stage.session.renderer;
            renderer.finish()?;
            Ok(serde_json::to_string(&(renderer.device(), renderer.statistics()))?)
        })
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| self.release());
    }
}

impl Batch {
    fn release(&self) {
        if process::is_forked() {
            // Its lock may have been held by one of the parent's threads, and its resources are the parent's.
            return std::mem::forget(self.batch.try_lock().map(|mut batch| batch.take()));
        }
        let batch = self.batch.lock().take();
        drop(batch);
        self.device.tidy();
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.release();
    }
}
