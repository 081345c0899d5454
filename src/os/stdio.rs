//! The standard streams as plain files, without the line buffering and locks of `std`.

use std::fs::File;
use std::io;

/// A file of its own for a standard stream.
#[cfg(unix)]
pub fn duplicate(stream: impl std::os::fd::AsFd) -> io::Result<File> {
    Ok(stream.as_fd().try_clone_to_owned()?.into())
}

/// A file of its own for a standard stream.
#[cfg(windows)]
pub fn duplicate(stream: impl std::os::windows::io::AsHandle) -> io::Result<File> {
    Ok(stream.as_handle().try_clone_to_owned()?.into())
}

/// Lets a pipe hold several chunks, so that its two ends take turns less often.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub fn widen_if_pipe(file: &File) {
    // This is only a hint, and fails for anything but a pipe.
    #[cfg(target_os = "linux")]
    let _ = rustix::pipe::fcntl_setpipe_size(file, 1 << 20);
}
