//! Standard input, mended where one broken character would cost a call its reply.

use helix_bg_engine::recall::replace_lone_surrogates;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader};

const BUFFER_BYTES: usize = 64 << 10;

pub fn mended() -> impl AsyncRead + Send + Unpin {
    let (reader, mut writer) = tokio::io::duplex(BUFFER_BYTES);
    tokio::spawn(async move {
        let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
        while let Some(mut line) = lines.next_segment().await? {
            replace_lone_surrogates(&mut line);
            line.push(b'\n');
            writer.write_all(String::from_utf8_lossy(&line).as_bytes()).await?;
        }
        std::io::Result::Ok(())
    });
    reader
}
