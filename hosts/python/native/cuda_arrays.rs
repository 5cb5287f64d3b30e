//! Reads other libraries' CUDA tensors: poses stay on the GPU, and values, which are checked, come to the host.

use crate::{
    cuda::{self, Rows},
    dlpack::{DataType, Tensor},
    errors::Result,
    process,
};
use anyhow::{Context, anyhow};
use pyo3::prelude::*;

/// The rows of a tensor of poses, which may be a slice of a wider one, such as the first seven of thirteen numbers.
pub fn pose_rows(tensor: &Tensor, wanted: [usize; 3]) -> Result<Rows> {
    if tensor.shape != wanted {
        Err(anyhow!("poses must have the shape {wanted:?} (worlds, bodies, 7), not {:?}", tensor.shape))?;
    }
    if ![DataType::F32, DataType::F64].contains(&tensor.data_type) {
        Err(anyhow!(
            "poses must be float32 or float64, not {}",
            tensor.data_type.name().as_deref().unwrap_or("this type")
        ))?;
    }
    let [worlds, bodies, _] = wanted;
    let [world_stride, body_stride, number_stride] = [0, 1, 2].map(|axis| tensor.strides[axis]);
    let pitch = if bodies > 1 {
        body_stride
    } else if worlds > 1 {
        world_stride
    } else {
        7
    };
    let are_even = number_stride == 1 && pitch >= 7 && (worlds <= 1 || world_stride == pitch * bodies as i64);
    if !are_even && worlds * bodies > 0 {
        Err(anyhow!(
            "poses on the GPU must be evenly spaced rows, and these have the strides {:?}; make them contiguous",
            tensor.strides
        ))?;
    }
    let element_bytes = usize::from(tensor.data_type.bits / 8);
    Ok(Rows {
        address: tensor.address,
        count: worlds * bodies,
        bytes: 7 * element_bytes,
        pitch: pitch as usize * element_bytes,
    })
}

/// A tensor's bytes, the name of its type, its shape, and its strides in elements.
type HostCopy = (Vec<u8>, String, Vec<usize>, Vec<i64>);

/// Returns the bytes that a tensor spans, its type, its shape and its strides in elements.
#[pyfunction]
pub fn copy_to_host(py: Python<'_>, capsule: &Bound<'_, PyAny>) -> Result<HostCopy> {
    process::claim()?;
    let Tensor { address, device, data_type, shape, strides } = Tensor::borrow(capsule)?;
    let name = data_type.name().context("NumPy does not have the tensor's type")?;
    if strides.iter().any(|&stride| stride < 0) {
        Err(anyhow!("the tensor runs backwards; make it contiguous"))?;
    }
    let last: usize =
        shape.iter().zip(&strides).map(|(&length, &stride)| length.saturating_sub(1) * stride as usize).sum();
    let mut bytes = vec![0; if shape.contains(&0) { 0 } else { (last + 1) * usize::from(data_type.bits / 8) }];
    py.detach(|| {
        let context = cuda::driver()?.context(device)?;
        context.synchronize()?;
        // SAFETY: that is the span of the tensor, whose capsule is held.
        unsafe { context.copy_to_host(address, &mut bytes) }
    })?;
    Ok((bytes, name, shape, strides))
}
