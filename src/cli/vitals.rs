//! What this process holds.

use std::io;

use serde::Serialize;

use crate::gpu::Gpu;

#[derive(Clone, Copy, Serialize)]
pub struct Vitals {
    pub memory_mb: usize,
    pub peak_memory_mb: usize,
    pub threads: usize,
    pub open_files: usize,
    pub gpu_objects: usize,
}

impl Vitals {
    pub fn now(gpu: &Gpu) -> io::Result<Self> {
        let status = fs_err::read_to_string("/proc/self/status")?;
        let field = |name: &str| {
            let value = status.lines().find_map(|line| line.strip_prefix(name));
            let number = value.and_then(|value| value.split_whitespace().next()?.parse().ok());
            number.ok_or_else(|| io::Error::other(format!("the kernel does not tell {name}")))
        };
        let megabytes = |kibibytes: usize| kibibytes * 1024 / 1_000_000;
        Ok(Self {
            memory_mb: megabytes(field("VmRSS:")?),
            peak_memory_mb: megabytes(field("VmHWM:")?),
            threads: field("Threads:")?,
            open_files: fs_err::read_dir("/proc/self/fd")?.count(),
            gpu_objects: gpu.objects(),
        })
    }
}
