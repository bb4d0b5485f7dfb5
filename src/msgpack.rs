//! The one way to read MessagePack: a worker's frames, its jobs and captures.
//!
//! Each type of reader compiles every stored type once more, and a page has to download that.

use rmp_serde::decode::Error;
use serde::de::DeserializeOwned;

/// Far more than any message needs, and far less than a stack holds.
pub const MAX_DEPTH: usize = 64;

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(bytes);
    reader.set_max_depth(MAX_DEPTH);
    T::deserialize(&mut reader)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn depth_and_length_are_not_taken_on_trust() {
        let deep = [vec![0x91; MAX_DEPTH], vec![0]].concat();
        assert!(matches!(decode::<serde_json::Value>(&deep), Err(Error::DepthLimitExceeded)));
        assert!(decode::<serde_json::Value>(&deep[1..]).is_ok());
        assert!(decode::<Vec<u64>>(&[0xdd, 0xff, 0xff, 0xff, 0xff, 1]).is_err());
    }
}
