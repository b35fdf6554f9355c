//! Writes files. One is replaced in a single step, so that a reader sees all of the old or all of the new.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;
use std::time::SystemTime;

use tempfile::NamedTempFile;

/// For a file of the user's. It survives a power cut, and keeps its owner, its permissions and a symlink
/// that leads to it. A new file is readable by its owner alone.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let dangling = || path.read_link().map(|target| path.with_file_name(target));
    let real = path.canonicalize().or_else(|_| dangling()).unwrap_or_else(|_| path.to_owned());
    let file = written_beside(&real, bytes)?;
    if let Ok(old) = real.metadata() {
        // Only root may give a file away, and for anyone else it is theirs already.
        let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
        file.as_file().set_permissions(old.permissions())?;
    }
    sync(file.as_file())?;
    file.persist(&real)?;
    sync_folder_of(&real)
}

/// For a file that can be made again, so it is not synced. It is readable by its owner alone, and takes the
/// place of a symlink.
pub fn replace_derived(path: &Path, bytes: &[u8]) -> io::Result<()> {
    written_beside(path, bytes)?.persist(path)?;
    Ok(())
}

/// Sets the modification time of one of the marks that the idle detector reads, creating it if need be.
pub fn mark(path: &Path) {
    let _ = open_private(path).map(|file| file.set_modified(SystemTime::now()));
}

/// Opens a file of the state folder for reading and writing, creating it and its folder if need be.
pub fn open_private(path: &Path) -> Option<File> {
    let open =
        || File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path).ok();
    open().or_else(|| crate::dirs::create_private(path.parent()?).ok().and_then(|()| open()))
}

pub fn sync(file: &File) -> io::Result<()> {
    or_plainly(file.sync_all(), file)
}

/// As [`sync`], for a file of which only the content has changed.
pub fn sync_data(file: &File) -> io::Result<()> {
    or_plainly(file.sync_data(), file)
}

/// On macOS the standard library asks for a flush of the drive, which network shares refuse.
fn or_plainly(synced: io::Result<()>, file: &File) -> io::Result<()> {
    match synced {
        Err(error) if error.raw_os_error() == Some(libc::ENOTSUP) => {
            // SAFETY: the descriptor is open for as long as `file` is borrowed.
            if unsafe { libc::fsync(file.as_raw_fd()) } == 0 {
                Ok(())
            } else {
                Err(io::Error::last_os_error())
            }
        }
        synced => synced,
    }
}

/// Makes a file's new name, or its removal, last. Network file systems often cannot, which is no error.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    sync(&File::open(folder(path))?).or_else(|error| {
        let cannot = error.kind() == ErrorKind::InvalidInput || error.raw_os_error() == Some(libc::ENOTSUP);
        if cannot { Ok(()) } else { Err(error) }
    })
}

fn written_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::new_in(folder(path))?;
    file.write_all(bytes)?;
    Ok(file)
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_users_file_keeps_its_link_and_permissions_and_a_derived_one_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        let mode = |path: &Path| path.metadata().unwrap().mode() & 0o777;
        symlink("real", &link).unwrap();
        replace(&link, b"one").unwrap();
        assert_eq!(mode(&real), 0o600);
        fs::set_permissions(&real, fs::Permissions::from_mode(0o664)).unwrap();
        replace(&link, b"two").unwrap();
        assert_eq!((link.is_symlink(), mode(&real)), (true, 0o664));
        replace_derived(&link, b"three").unwrap();
        assert_eq!((link.is_symlink(), mode(&link)), (false, 0o600));
        assert_eq!(fs::read(&real).unwrap(), b"two");
        assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    }
}
