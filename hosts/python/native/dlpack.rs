//! DLPack, by which tensors pass between libraries without a copy.

use crate::{errors::Result, process, shared_memory::Shared, timeline::Timeline};
use pyo3::{exceptions::PyValueError, ffi, prelude::*};
use std::{
    ffi::{CStr, c_void},
    ptr::null_mut,
    sync::Arc,
};

/// A consumer renames the capsule when it takes the tensor over.
const UNCONSUMED: &CStr = c"dltensor";
const CUDA: i32 = 2;

/// `DLDataType`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq)]
pub struct DataType {
    code: u8,
    pub bits: u8,
    lanes: u16,
}

impl DataType {
    pub const U8: Self = Self { code: 1, bits: 8, lanes: 1 };
    pub const I32: Self = Self { code: 0, bits: 32, lanes: 1 };
    pub const F32: Self = Self { code: 2, bits: 32, lanes: 1 };
    pub const F64: Self = Self { code: 2, bits: 64, lanes: 1 };

    /// As NumPy spells it, if NumPy has it.
    pub fn name(self) -> Option<String> {
        match (self.code, self.lanes) {
            (0..=2, 1) => Some(format!("{}{}", ["int", "uint", "float"][usize::from(self.code)], self.bits)),
            (6, 1) => Some("bool".into()),
            _ => None,
        }
    }
}

/// `DLManagedTensor`.
#[repr(C)]
struct ManagedTensor {
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    dimensions: i32,
    data_type: DataType,
    shape: *mut i64,
    strides: *mut i64,
    byte_offset: u64,
    manager: *mut c_void,
    deleter: Option<unsafe extern "C" fn(*mut ManagedTensor)>,
}

/// Another library's tensor. It stays valid for as long as its capsule is held.
pub struct Tensor {
    pub address: u64,
    pub device: i32,
    pub data_type: DataType,
    pub shape: Vec<usize>,
    /// In elements.
    pub strides: Vec<i64>,
}

impl Tensor {
    /// It leaves the capsule unconsumed, so that the capsule's own destructor releases the tensor.
    pub fn borrow(capsule: &Bound<'_, PyAny>) -> PyResult<Self> {
        // SAFETY: the object is alive, and this checks that it is a capsule of that name.
        let managed = unsafe { ffi::PyCapsule_GetPointer(capsule.as_ptr(), UNCONSUMED.as_ptr()) };
        // SAFETY: by the protocol, such a capsule points to a DLManagedTensor.
        let tensor = unsafe { managed.cast::<ManagedTensor>().as_ref() }.ok_or_else(|| PyErr::fetch(capsule.py()))?;
        if tensor.device_type != CUDA {
            return Err(PyValueError::new_err("the tensor is not in CUDA's memory"));
        }
        let read = |numbers: *mut i64| {
            // SAFETY: both arrays have a number for each dimension, unless they are null.
            (!numbers.is_null())
                .then(|| unsafe { std::slice::from_raw_parts(numbers, tensor.dimensions as usize) }.to_vec())
        };
        let shape = read(tensor.shape).unwrap_or_default();
        Ok(Self {
            address: tensor.data as u64 + tensor.byte_offset,
            device: tensor.device_id,
            data_type: tensor.data_type,
            strides: read(tensor.strides).unwrap_or_else(|| packed_strides(&shape)),
            shape: shape.into_iter().map(|length| length as usize).collect(),
        })
    }
}

fn packed_strides(shape: &[i64]) -> Vec<i64> {
    (1..=shape.len()).map(|next| shape[next..].iter().product()).collect()
}

/// A step that has been submitted, and may still be running.
pub struct Drawing {
    pub pictures: farview::Pictures,
    pub timeline: Arc<Timeline>,
    /// What [`Timeline::begin_step`] returned.
    pub step: u64,
}

/// An output on the GPU.
#[pyclass(frozen, module = "farview._native")]
pub struct CudaArray {
    pub drawing: Arc<Drawing>,
    pub shared: Arc<Shared>,
    #[pyo3(get)]
    pub shape: Vec<usize>,
    pub data_type: DataType,
}

/// What an exported tensor keeps alive.
#[repr(C)]
struct Exported {
    /// It comes first, so that a pointer to it is one to the whole.
    tensor: ManagedTensor,
    shape: Vec<i64>,
    strides: Vec<i64>,
    shared: Arc<Shared>,
}

#[pymethods]
impl CudaArray {
    #[getter]
    fn dtype(&self) -> Option<String> {
        self.data_type.name()
    }

    #[getter]
    fn device(&self) -> i32 {
        self.shared.mapping.context.device
    }

    fn wait(&self, py: Python<'_>) -> Result<()> {
        process::claim()?;
        Ok(py.detach(|| self.drawing.pictures.wait())?)
    }

    fn hold_stream(&self, stream: usize) -> Result<()> {
        process::claim()?;
        // SAFETY: by the protocol, a consumer names a stream of the tensor's device.
        unsafe { self.drawing.timeline.hold_stream(stream, self.drawing.step) }
    }

    fn capsule<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let mut shape = Vec::from_iter(self.shape.iter().map(|&length| length as i64));
        let mut strides = packed_strides(&shape);
        let tensor = ManagedTensor {
            data: self.shared.mapping.address as *mut c_void,
            device_type: CUDA,
            device_id: self.device(),
            dimensions: shape.len() as i32,
            data_type: self.data_type,
            shape: shape.as_mut_ptr(),
            strides: strides.as_mut_ptr(),
            byte_offset: 0,
            manager: null_mut(),
            deleter: Some(delete),
        };
        let exported = Box::into_raw(Box::new(Exported { tensor, shape, strides, shared: self.shared.clone() }));
        // SAFETY: the name is static, and the capsule or its consumer frees the box exactly once.
        unsafe {
            Bound::from_owned_ptr_or_err(
                py,
                ffi::PyCapsule_New(exported.cast(), UNCONSUMED.as_ptr(), Some(destroy_capsule)),
            )
        }
    }
}

unsafe extern "C" fn delete(tensor: *mut ManagedTensor) {
    // SAFETY: it is the start of a box from `capsule`, and the protocol calls this once.
    drop(unsafe { Box::from_raw(tensor.cast::<Exported>()) });
}

unsafe extern "C" fn destroy_capsule(capsule: *mut ffi::PyObject) {
    // SAFETY: Python passes the capsule, and with its first name nobody else has taken the tensor over.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, UNCONSUMED.as_ptr()) == 1 {
            delete(ffi::PyCapsule_GetPointer(capsule, UNCONSUMED.as_ptr()).cast());
        }
    }
}
