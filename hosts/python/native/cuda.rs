//! The few calls of CUDA's driver API that sharing memory takes. The library is loaded at run time, so the package needs no
//! CUDA to be built or imported.

use crate::errors::DeviceError;
use std::{
    ffi::{CStr, c_char, c_int, c_uint, c_void},
    ptr::{null, null_mut},
    sync::LazyLock,
};

type Result<T> = std::result::Result<T, DeviceError>;
pub type Handle = *mut c_void;

const OPAQUE_FD: c_uint = 1;
const DEDICATED: c_uint = 1;
const MEMORY_TYPE_DEVICE: c_uint = 2;

/// `CUDA_EXTERNAL_MEMORY_HANDLE_DESC`.
#[repr(C)]
#[derive(Default)]
pub struct HandleDesc {
    kind: c_uint,
    /// A union of two pointers, whose first four bytes are a file descriptor here.
    handle: [u64; 2],
    size: u64,
    flags: c_uint,
    reserved: [c_uint; 16],
}

/// `CUDA_EXTERNAL_MEMORY_BUFFER_DESC`.
#[repr(C)]
#[derive(Default)]
pub struct BufferDesc {
    offset: u64,
    size: u64,
    flags: c_uint,
    reserved: [c_uint; 16],
}

/// `CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC`.
#[repr(C)]
#[derive(Default)]
pub struct SemaphoreDesc {
    pub kind: c_uint,
    /// As in [`HandleDesc`].
    pub handle: [u64; 2],
    pub flags_and_reserved: [c_uint; 17],
}

/// `CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS`, or `CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS`.
#[repr(C)]
#[derive(Default)]
pub struct SemaphoreValue {
    pub value: u64,
    pub unused: [u64; 17],
}

/// The source or the destination in a `CUDA_MEMCPY2D`.
#[repr(C)]
#[derive(Default)]
struct CopySide {
    corner: [usize; 2],
    memory_type: c_uint,
    host: usize,
    device: u64,
    array: usize,
    pitch: usize,
}

/// `CUDA_MEMCPY2D`.
#[repr(C)]
pub struct Copy2d {
    source: CopySide,
    destination: CopySide,
    row_bytes: usize,
    rows: usize,
}

macro_rules! functions {
    ($($field:ident = $symbol:literal ($($argument:ty),*);)*) => {
        pub struct Driver {
            $(pub $field: unsafe extern "C" fn($($argument),*) -> c_int,)*
            _library: libloading::Library,
        }

        impl Driver {
            fn load() -> std::result::Result<Self, libloading::Error> {
                // SAFETY: NVIDIA's library has no initialiser with preconditions.
                let library = unsafe { libloading::Library::new("libcuda.so.1") }?;
                // SAFETY: each type is that of the symbol in cuda.h, and the library is kept for as long as the pointers.
                unsafe { Ok(Self { $($field: *library.get($symbol.as_bytes())?,)* _library: library }) }
            }
        }
    };
}

functions! {
    init = "cuInit"(c_uint);
    error_name = "cuGetErrorName"(c_int, *mut *const c_char);
    device_count = "cuDeviceGetCount"(*mut c_int);
    device_uuid = "cuDeviceGetUuid_v2"(*mut [u8; 16], c_int);
    retain_context = "cuDevicePrimaryCtxRetain"(*mut Handle, c_int);
    push_context = "cuCtxPushCurrent_v2"(Handle);
    pop_context = "cuCtxPopCurrent_v2"(*mut Handle);
    synchronize = "cuCtxSynchronize"();
    import_memory = "cuImportExternalMemory"(*mut Handle, *const HandleDesc);
    map_buffer = "cuExternalMemoryGetMappedBuffer"(*mut u64, Handle, *const BufferDesc);
    destroy_memory = "cuDestroyExternalMemory"(Handle);
        import_semaphore = "cuImportExternalSemaphore"(*mut Handle, *const SemaphoreDesc);
    signal_semaphores = "cuSignalExternalSemaphoresAsync"(*const Handle, *const SemaphoreValue, c_uint, Handle);
    wait_for_semaphores = "cuWaitExternalSemaphoresAsync"(*const Handle, *const SemaphoreValue, c_uint, Handle);
free = "cuMemFree_v2"(u64);
    copy = "cuMemcpyDtoD_v2"(u64, u64, usize);
    copy_2d = "cuMemcpy2DUnaligned_v2"(*const Copy2d);
    copy_to_host = "cuMemcpyDtoH_v2"(*mut u8, u64, usize);
}

pub fn driver() -> Result<&'static Driver> {
    static DRIVER: LazyLock<std::result::Result<Driver, libloading::Error>> = LazyLock::new(Driver::load);
    DRIVER.as_ref().map_err(|error| DeviceError(format!("CUDA's driver did not load: {error}")))
}

impl Driver {
    fn check(&self, status: c_int, activity: &str) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        let mut name = null();
        // SAFETY: it writes one pointer, to a static string or null.
        unsafe { (self.error_name)(status, &mut name) };
        // SAFETY: it is that static string.
        let name = (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy());
        Err(DeviceError(format!("CUDA failed while {activity}: {}", name.unwrap_or_else(|| status.to_string().into()))))
    }

    /// It is 0 if CUDA does not start, which is how it reports that no device is visible.
    pub fn device_count(&self) -> i32 {
        let mut count = 0;
        // SAFETY: the flags must be 0, and the second call writes one integer.
        let has_failed = unsafe { (self.init)(0) != 0 || (self.device_count)(&mut count) != 0 };
        if has_failed { 0 } else { count }
    }

    /// As Vulkan's devices list it.
    pub fn uuid(&self, device: i32) -> Result<String> {
        let count = self.device_count();
        if !(0..count).contains(&device) {
            return Err(DeviceError(format!("there is no device cuda:{device}; CUDA sees {count}")));
        }
        let mut uuid = [0; 16];
        // SAFETY: CUDA has started, and it writes 16 bytes.
        self.check(unsafe { (self.device_uuid)(&mut uuid, device) }, "reading a device's UUID")?;
        Ok(format!("{:032x}", u128::from_be_bytes(uuid)))
    }

    /// The device's primary context, which PyTorch, JAX, CuPy and Warp all use. It is never released.
    pub fn context(&'static self, device: i32) -> Result<Context> {
        self.uuid(device)?;
        let mut raw = null_mut();
        // SAFETY: the device exists, and it writes one handle.
        self.check(unsafe { (self.retain_context)(&mut raw, device) }, "opening a context")?;
        Ok(Context { driver: self, raw: raw as usize, device })
    }
}

#[derive(Clone, Copy)]
pub struct Context {
    driver: &'static Driver,
    raw: usize,
    pub device: i32,
}

/// Rows of bytes in a device's memory.
#[derive(Clone, Copy)]
pub struct Rows {
    pub address: u64,
    pub count: usize,
    pub bytes: usize,
    pub pitch: usize,
}

impl Context {
    /// Makes a call with this context current, and leaves the thread's own as it was.
    pub fn call(&self, activity: &str, call: impl FnOnce(&Driver) -> c_int) -> Result<()> {
        // SAFETY: the context is retained for good.
        self.driver.check(unsafe { (self.driver.push_context)(self.raw as Handle) }, activity)?;
        let status = call(self.driver);
        // SAFETY: it pops what was just pushed.
        unsafe { (self.driver.pop_context)(&mut null_mut()) };
        self.driver.check(status, activity)
    }

    /// Waits for the work on all its streams.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the context is current.
        self.call("waiting for its streams", |driver| unsafe { (driver.synchronize)() })
    }

    /// Packs rows together, on the default stream.
    ///
    /// # Safety
    ///
    /// The rows must be readable on this device, and `to` must have room for them, until that stream has
    /// been waited for.
    pub unsafe fn pack(&self, rows: Rows, to: u64) -> Result<()> {
        let side = |device, pitch| CopySide { memory_type: MEMORY_TYPE_DEVICE, device, pitch, ..CopySide::default() };
        let copy = Copy2d {
            source: side(rows.address, rows.pitch),
            destination: side(to, rows.bytes),
            row_bytes: rows.bytes,
            rows: rows.count,
        };
        // SAFETY: the caller vouches for both ranges.
        self.call("copying poses", |driver| unsafe {
            if rows.pitch == rows.bytes {
                (driver.copy)(to, rows.address, rows.count * rows.bytes)
            } else {
                (driver.copy_2d)(&copy)
            }
        })
    }

    /// # Safety
    ///
    /// As many bytes as `to` has must be readable at `address` on this device.
    pub unsafe fn copy_to_host(&self, address: u64, to: &mut [u8]) -> Result<()> {
        // SAFETY: the caller vouches for the source, and the copy has finished when it returns.
        self.call("copying to the host", |driver| unsafe { (driver.copy_to_host)(to.as_mut_ptr(), address, to.len()) })
    }

    #[cfg(unix)]
    pub fn import(&self, buffer: &farview::SharedBuffer) -> anyhow::Result<Mapping> {
        use std::os::fd::{AsRawFd, IntoRawFd};
        let descriptor = buffer.export()?;
        let size = buffer.allocation_size();
        let handle = [descriptor.as_raw_fd() as u64, 0];
        let desc = HandleDesc { kind: OPAQUE_FD, handle, size, flags: DEDICATED, ..HandleDesc::default() };
        let mut memory = null_mut();
        // SAFETY: the descriptor is that of a dedicated allocation of this size, on this device.
        self.call("importing memory", |driver| unsafe { (driver.import_memory)(&mut memory, &desc) })?;
        // It now belongs to CUDA.
        let _ = descriptor.into_raw_fd();
        let mut mapping = Mapping { context: *self, memory: memory as usize, address: 0 };
        let whole = BufferDesc { size, ..BufferDesc::default() };
        // SAFETY: the range is that of the memory that was just imported.
        self.call("mapping memory", |driver| unsafe { (driver.map_buffer)(&mut mapping.address, memory, &whole) })?;
        Ok(mapping)
    }

    #[cfg(not(unix))]
    pub fn import(&self, _: &farview::SharedBuffer) -> anyhow::Result<Mapping> {
        Err(DeviceError("sharing memory with CUDA needs Linux".into()).into())
    }
}

/// Vulkan's memory, as CUDA sees it.
pub struct Mapping {
    pub context: Context,
    memory: usize,
    pub address: u64,
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: both are this mapping's, and the wait ends all work that uses them. Freeing address 0 does nothing.
        let _ = self.context.call("freeing memory", |driver| unsafe {
            (driver.synchronize)();
            (driver.free)(self.address);
            (driver.destroy_memory)(self.memory as Handle)
        });
    }
}
