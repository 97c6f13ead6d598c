//! `checksift scan`, on files as people save them.

use std::fs::File;
use std::io::Write;
use std::process::{Command, Output};

fn scan_file(fill: impl FnOnce(&mut File)) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("job.log");
    fill(&mut File::create(&path).unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_checksift"));
    command.arg("scan").arg(path).env("XDG_CONFIG_HOME", folder.path()).output().unwrap()
}

#[test]
fn a_byte_order_mark_gives_the_encoding() {
    let log = "\u{feff}error: no file named café\r\n";
    let encodings = [
        log.as_bytes().to_vec(),
        log.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        log.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for bytes in encodings {
        let output = scan_file(|file| file.write_all(&bytes).unwrap());
        assert_eq!(String::from_utf8(output.stdout).unwrap().lines().next(), Some("error: no file named café"));
    }
}

/// Elsewhere the file would not be sparse.
#[cfg(unix)]
#[test]
fn a_log_past_the_limit_is_refused() {
    let output = scan_file(|file| file.set_len(checksift::model::LARGEST_LOG + 1).unwrap());
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("larger than the limit of 2 GB"));
}
