//! Links only into a program for the same processor, system and C library. It is never run.

#[unsafe(no_mangle)]
extern "C" fn probe() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            safe fn gnu_get_libc_version() -> *const std::ffi::c_char;
        }
        gnu_get_libc_version();
    }
}
