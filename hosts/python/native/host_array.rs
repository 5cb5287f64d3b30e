//! An output in the host's memory, which NumPy views without a copy.

use crate::{dlpack::DataType, process};
use bytemuck::Pod;
use farview::Picture;
use pyo3::prelude::*;
use std::any::Any;

#[pyclass(frozen, module = "farview._native")]
pub struct HostArray {
    #[pyo3(get)]
    address: usize,
    #[pyo3(get)]
    shape: Vec<usize>,
    data_type: DataType,
    /// What `address` points into.
    owner: Option<Box<dyn Any + Send + Sync>>,
}

impl HostArray {
    pub fn of_picture(mut picture: Picture, shape: Vec<usize>, data_type: DataType) -> Self {
        Self { address: picture.as_mut_ptr() as usize, shape, data_type, owner: Some(Box::new(picture)) }
    }

    pub fn of_vec<T: Pod + Send + Sync>(mut values: Vec<T>, shape: Vec<usize>, data_type: DataType) -> Self {
        Self { address: values.as_mut_ptr() as usize, shape, data_type, owner: Some(Box::new(values)) }
    }
}

#[pymethods]
impl HostArray {
    #[getter]
    fn dtype(&self) -> Option<String> {
        self.data_type.name()
    }
}

impl Drop for HostArray {
    fn drop(&mut self) {
        // A picture may be the last to hold its device, which a forked child must not close.
        if process::is_forked() {
            std::mem::forget(self.owner.take());
        }
    }
}
