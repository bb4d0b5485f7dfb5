//! A view and its settings as the fragment of a web address, which a browser sends to no server.
//!
//! The fragment is `v1.DATA.CHECK`. `DATA` is the [`Link`] as JSON, deflated, in base64url. `CHECK` is the CRC-32
//! of `DATA` in eight hex digits, so a link that lacks it has been cut short.

use std::fmt;
use std::io::{Read, Write};
use std::str::FromStr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::backend::SimProfile;
use crate::memory::size::{self, KIB, MIB};

const VERSION: u32 = 1;
const CHECK_DIGITS: usize = 8;
/// Of the fragment.
pub const MAX_BYTES: u64 = 64 * KIB;
/// Of the JSON.
pub const MAX_UNPACKED_BYTES: u64 = MIB;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// The tab's title.
    pub view: String,
    pub settings: Value,
    /// `None` where it was the usual simulator, or a card.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub simulator: Option<SimProfile>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("What follows the # in this address is not a memloupe link.")]
    Foreign,
    #[error("This link is cut short, as some mail and chat programs do to long ones. Ask for all of it.")]
    Truncated,
    #[error("This link is damaged: some of its characters were lost or changed. Ask for it again.")]
    Damaged,
    #[error("This link has format {0}, and this memloupe reads up to {VERSION}. Open it with a newer one.")]
    Newer(u32),
    #[error(
        "That is too large for a link, which holds at most {} of source and settings, packed into {}. A capture \
         has room for it: use File > Save as.",
        size::bytes(MAX_UNPACKED_BYTES),
        size::bytes(MAX_BYTES)
    )]
    TooLarge,
}

impl Link {
    /// The whole address. It refuses what [`Link::read`] would refuse as too large.
    pub fn address(&self, site: &Site) -> Result<String, Error> {
        let json = serde_json::to_vec(self).map_err(|_| Error::Damaged)?;
        within(json.len(), MAX_UNPACKED_BYTES)?;
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::best());
        let packed = encoder.write_all(&json).and_then(|()| encoder.finish()).map_err(|_| Error::Damaged)?;
        let data = URL_SAFE_NO_PAD.encode(packed);
        let fragment = format!("v{VERSION}.{data}.{}", check_of(&data));
        within(fragment.len(), MAX_BYTES)?;
        Ok(format!("{site}#{fragment}"))
    }

    /// Takes an address, whatever its site, in bounded time and memory.
    pub fn read(address: &str) -> Result<Self, Error> {
        let (_, fragment) = address.split_once('#').ok_or(Error::Foreign)?;
        // A link is often copied with the end of the sentence around it.
        let fragment = fragment.trim_end_matches(|c: char| !c.is_ascii_alphanumeric());
        let mut parts = fragment.splitn(3, '.');
        match parts.next().and_then(version_of).ok_or(Error::Foreign)? {
            VERSION => {}
            0 => return Err(Error::Foreign),
            newer => return Err(Error::Newer(newer)),
        }
        within(fragment.len(), MAX_BYTES)?;
        let data = parts.next().unwrap_or_default();
        let check = parts.next().filter(|check| check.len() >= CHECK_DIGITS).ok_or(Error::Truncated)?;
        if check != check_of(data) {
            return Err(Error::Damaged);
        }
        let packed = URL_SAFE_NO_PAD.decode(data).map_err(|_| Error::Damaged)?;
        let mut json = Vec::new();
        let mut decoder = DeflateDecoder::new(&packed[..]).take(MAX_UNPACKED_BYTES + 1);
        decoder.read_to_end(&mut json).map_err(|_| Error::Damaged)?;
        within(json.len(), MAX_UNPACKED_BYTES)?;
        serde_json::from_slice(&json).map_err(|_| Error::Damaged)
    }

    /// Whether some text is meant as a link, whole or not.
    pub fn is_meant_by(text: &str) -> bool {
        let Some((site, fragment)) = text.trim().split_once('#') else { return false };
        site.parse::<Site>().is_ok() && fragment.split('.').next().and_then(version_of).is_some()
    }
}

fn version_of(part: &str) -> Option<u32> {
    part.strip_prefix('v')?.parse().ok()
}

fn check_of(data: &str) -> String {
    format!("{:0CHECK_DIGITS$x}", crc32fast::hash(data.as_bytes()))
}

fn within(bytes: usize, limit: u64) -> Result<(), Error> {
    if bytes as u64 > limit { Err(Error::TooLarge) } else { Ok(()) }
}

/// The address of a page that `scripts/web` built, with no query and no fragment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site(String);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotASite {
    #[error("The address must start with https:// or http://, name a host, and have no spaces.")]
    Malformed,
    #[error("The address has a user's name or password, which every link would give away.")]
    HasLogin,
}

impl FromStr for Site {
    type Err = NotASite;

    fn from_str(text: &str) -> Result<Self, NotASite> {
        let page = text.trim().split(['?', '#']).next().unwrap_or_default();
        let (scheme, rest) = page.split_once("://").ok_or(NotASite::Malformed)?;
        let host = rest.split('/').next().unwrap_or_default();
        let is_web = ["http", "https"].iter().any(|known| scheme.eq_ignore_ascii_case(known));
        if !is_web || host.is_empty() || page.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(NotASite::Malformed);
        }
        if host.contains('@') { Err(NotASite::HasLogin) } else { Ok(Self(page.to_owned())) }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
