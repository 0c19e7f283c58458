//! The wgpu device, and the few shapes of resource and pipeline that the passes share.

mod bindings;
mod pipeline;
mod pipeline_cache;
mod textures;

use std::sync::Arc;

use bytemuck::Pod;
use parking_lot::ReentrantMutex;
use wgpu::util::DeviceExt;

pub use self::bindings::Slot;
pub use self::pipeline::{
    Alpha, DEPTH_FORMAT, Geometry, RenderPipelineDesc, Shader, begin_pass, colour_attachment,
};
use self::pipeline_cache::PipelineCache;
pub use self::textures::{Encoding, halved, view};

/// The named files of `shaders/`, as one [`Shader`].
macro_rules! shader {
    ($($name:literal),+) => {
        $crate::gpu::Shader {
            label: concat!($($name, " "),+),
            source: concat!($(
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))
            ),+),
        }
    };
}
pub(crate) use shader;

#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    #[error("no graphics driver was found; without a GPU, install mesa-vulkan-drivers")]
    NoAdapter,
    #[error("cannot open the graphics device")]
    Device(#[from] wgpu::RequestDeviceError),
    #[error("the graphics device did not return its result: {0}")]
    ReadBack(String),
}

#[derive(Clone, Debug)]
pub struct Gpu {
    instance: wgpu::Instance,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Whoever holds it is the only thread that submits work to this device. On lavapipe, submitting
    /// waits for the work before it, so one lock for all devices would tie the screen to an export.
    pub submitting: Arc<ReentrantMutex<()>>,
    render_pipelines: PipelineCache<wgpu::RenderPipeline>,
    compute_pipelines: PipelineCache<wgpu::ComputePipeline>,
}

impl Gpu {
    /// Nothing is drawn indirectly, and each device would compile two shaders to check it.
    pub const UNUSED_CHECKS: wgpu::InstanceFlags = wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL;

    /// Every device is held to what small GPUs and OpenGL ES 3.1 can do.
    pub fn wanted(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        let required_limits = wgpu::Limits::downlevel_defaults().using_resolution(adapter.limits());
        // A software device allocates from the program's own heap, so large blocks only hold on to memory.
        let memory_hints = match adapter.get_info().device_type {
            wgpu::DeviceType::Cpu => wgpu::MemoryHints::Manual {
                suballocated_device_memory_block_size: 4 << 20..4 << 20,
            },
            _ => wgpu::MemoryHints::MemoryUsage,
        };
        wgpu::DeviceDescriptor {
            label: Some("facebooth"),
            required_limits,
            memory_hints,
            ..Default::default()
        }
    }

    /// If the device is ever lost, the program says so and ends: everything made on it has gone, and
    /// wgpu would panic at the next use of any of it.
    pub fn new(instance: wgpu::Instance, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        device.set_device_lost_callback(|reason, detail| {
            tracing::error!(
                "the graphics device was lost ({reason:?}: {detail}); start Facebooth again"
            );
            std::process::exit(1);
        });
        Self {
            instance,
            device,
            queue,
            submitting: Arc::default(),
            render_pipelines: PipelineCache::new(),
            compute_pipelines: PipelineCache::new(),
        }
    }

    /// A device with no window. wgpu's own variables, such as `WGPU_BACKEND`, choose among several.
    pub fn headless() -> Result<Self, GpuError> {
        let mut description = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        description.flags.remove(Self::UNUSED_CHECKS);
        let instance = wgpu::Instance::new(description);
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .map_err(|_| GpuError::NoAdapter)?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Self::wanted(&adapter)))?;
        Ok(Self::new(instance, device, queue))
    }

    /// The same device. The render pipelines that are made through the result are freed with it.
    pub fn with_own_pipelines(&self) -> Self {
        Self { render_pipelines: PipelineCache::new(), ..self.clone() }
    }

    pub fn is_software(&self) -> bool {
        self.device.adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    /// How many buffers, textures, views, samplers, bind groups and pipelines are alive.
    pub fn objects(&self) -> usize {
        let Some(hub) = self.instance.generate_report().map(|report| report.hub) else { return 0 };
        let memory = [hub.buffers, hub.textures, hub.texture_views, hub.samplers];
        let uses = [hub.bind_groups, hub.render_pipelines, hub.compute_pipelines];
        memory.iter().chain(&uses).map(|kind| kind.num_kept_from_user).sum()
    }

    /// Carries out the uploads so far, which otherwise hold their memory until something is drawn.
    pub fn flush(&self) -> Result<(), GpuError> {
        self.submit("uploads", |_| {});
        self.finish()
    }

    /// Waits for all that has been submitted.
    pub fn finish(&self) -> Result<(), GpuError> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        waited.map(drop).map_err(|error| GpuError::ReadBack(error.to_string()))
    }

    pub fn buffer<T: Pod>(
        &self,
        label: &str,
        usage: wgpu::BufferUsages,
        values: &[T],
    ) -> wgpu::Buffer {
        let contents = bytemuck::cast_slice(values);
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some(label),
            contents,
            usage,
        })
    }

    /// A uniform buffer that can be written again.
    pub fn uniform<T: Pod>(&self, label: &str, value: &T) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        self.buffer(label, usage, std::slice::from_ref(value))
    }

    /// Submits the commands that `record` makes.
    pub fn submit(&self, label: &str, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self
            .device
            .create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) });
        record(&mut encoder);
        let commands = encoder.finish();
        let _guard = self.submitting.lock();
        self.queue.submit([commands]);
    }

    pub fn read_buffer<T: Pod>(&self, buffer: &wgpu::Buffer) -> Result<Vec<T>, GpuError> {
        let copy = |encoder: &mut wgpu::CommandEncoder, to: &wgpu::Buffer| {
            encoder.copy_buffer_to_buffer(buffer, 0, to, 0, None)
        };
        self.read_back(buffer.size(), copy, bytemuck::pod_collect_to_vec)
    }

    /// Waits for what `copy` puts into a buffer of `bytes`, and has `read` read that.
    fn read_back<T>(
        &self,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, GpuError> {
        let failed = |error: &dyn std::fmt::Display| GpuError::ReadBack(error.to_string());
        let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
        let description = wgpu::BufferDescriptor {
            label: Some("read-back"),
            size: bytes,
            usage,
            mapped_at_creation: false,
        };
        let buffer = self.device.create_buffer(&description);
        self.submit("read-back", |encoder| copy(encoder, &buffer));
        // Another thread's poll may be the one that maps it, so wait for the callback itself.
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        self.finish()?;
        mapped.recv().map_err(|error| failed(&error))?.map_err(|error| failed(&error))?;
        let range = buffer.get_mapped_range(..).map_err(|error| failed(&error))?;
        Ok(read(&range))
    }
}

#[cfg(test)]
pub fn for_tests() -> &'static Gpu {
    static GPU: std::sync::OnceLock<Gpu> = std::sync::OnceLock::new();
    GPU.get_or_init(|| Gpu::headless().expect("the tests need a graphics driver, such as lavapipe"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn device_that_is_busy_holds_up_no_other() {
        let (busy, other) = (Gpu::headless().unwrap(), for_tests());
        let _submitting = busy.submitting.lock();
        let (sender, flushed) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(other.flush()));
        flushed.recv_timeout(std::time::Duration::from_secs(300)).unwrap().unwrap();
    }

    #[test]
    #[ignore = "the next test runs it as a process of its own"]
    fn process_that_loses_its_device() {
        tracing_subscriber::fmt().with_writer(std::io::stderr).init();
        for_tests().device.destroy();
        for_tests().finish().unwrap();
        for_tests().uniform("after the loss", &0);
    }

    #[test]
    fn lost_device_is_named_and_ends_the_program() {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        let ended = command
            .args(["--ignored", "--exact", "gpu::tests::process_that_loses_its_device"])
            .output()
            .unwrap();
        assert_eq!(ended.status.code(), Some(1));
        assert!(String::from_utf8(ended.stderr).unwrap().contains("graphics device was lost"));
    }
}
