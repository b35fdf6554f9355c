//! What differs between Linux and macOS, apart from the tray's icon and the Dock.

/// Tauri panics without one.
#[cfg(target_os = "linux")]
pub fn has_display() -> bool {
    use std::ffi::{c_char, c_int};
    use std::ptr::null_mut;

    unsafe extern "C" {
        fn gtk_init_check(argc: *mut c_int, argv: *mut *mut *mut c_char) -> c_int;
    }
    let is_named = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    // A variable may outlive its display, as in tmux, so only connecting tells.
    // SAFETY: GTK documents that both pointers may be null, and that it may be initialised again later.
    (is_named("DISPLAY") || is_named("WAYLAND_DISPLAY"))
        && unsafe { gtk_init_check(null_mut(), null_mut()) != 0 }
}

/// A login over SSH has no window server.
#[cfg(not(target_os = "linux"))]
pub fn has_display() -> bool {
    std::env::var_os("SSH_CONNECTION").is_none()
}

/// `release_memory` cannot shrink the arenas that glibc would otherwise give to each thread.
pub fn use_one_arena() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and only sets a limit for later allocations.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
}

/// glibc keeps freed memory unless it is asked for it.
pub fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and is safe to call from any thread.
    unsafe {
        libc::malloc_trim(0);
    }
}
