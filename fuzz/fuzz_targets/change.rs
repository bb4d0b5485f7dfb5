//! Changes that keep an input's form. Most of libFuzzer's own, which change bytes, end in the parser.

use fastrand::Rng;
use rmpv::Value;

/// `None` leaves the change to libFuzzer.
pub type Change = fn(&mut Rng, &[u8]) -> Option<Vec<u8>>;

const WHOLE_NUMBERS: [u64; 12] =
    [0, 1, 2, 3, 33, 255, 1 << 16, (1 << 31) - 1, (1 << 32) - 1, 1 << 40, 1 << 63, u64::MAX];
const REAL_NUMBERS: [f64; 6] = [0.0, -1.0, 1e-300, 1e300, f64::INFINITY, f64::NAN];
const WORDS: &str = "void bool char int long unsigned double auto dim3 std::string struct union enum static const \
    constexpr extern typedef template<> decltype sizeof new delete this operator virtual return goto break throw \
    __shared__ __device__ __global__ null true -1 1e308 & && * [] () {} :: ... ## < > = , % / <<";

/// Puts one token in the place of another, or repeats a run of them elsewhere.
pub fn token(random: &mut Rng, text: &[u8]) -> Option<Vec<u8>> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut tokens: Vec<&[u8]> = text.chunk_by(|a, b| is_word(a) && is_word(b)).collect();
    let words: Vec<usize> = (0..tokens.len()).filter(|&at| is_word(&tokens[at][0])).collect();
    let at = *random.choice(&words)?;
    let other = *random.choice(&words)?;
    let number = random.choice(WHOLE_NUMBERS)?.to_string();
    let word = random.choice(Vec::from_iter(WORDS.split_whitespace()))?;
    match random.u8(..8) {
        _ if tokens[at][0].is_ascii_digit() => tokens[at] = number.as_bytes(),
        0 => tokens[at] = word.as_bytes(),
        1 => drop(tokens.splice(at..at, [word.as_bytes(), b" "])),
        2 => tokens[at] = b"",
        3 => {
            let run = tokens[other..tokens.len().min(other + random.usize(1..24))].to_vec();
            tokens.splice(at..at, run);
        }
        _ => tokens[at] = tokens[other],
    }
    Some(tokens.concat())
}

/// Changes one value of some MessagePack, and keeps its type.
pub fn value(random: &mut Rng, mut bytes: &[u8]) -> Option<Vec<u8>> {
    let mut root = rmpv::decode::read_value(&mut bytes).ok()?;
    let mut skipped = random.usize(..count(&mut root));
    match nth(&mut root, &mut skipped)? {
        Value::Boolean(truth) => *truth = !*truth,
        Value::Integer(number) => *number = random.choice(WHOLE_NUMBERS)?.into(),
        real @ (Value::F32(_) | Value::F64(_)) => *real = random.choice(REAL_NUMBERS)?.into(),
        Value::String(text) => *text = random.choice(["", "é学\u{1b}[2J\n", &"`a` ".repeat(300)])?.into(),
        Value::Binary(bytes) => bytes.truncate(random.usize(..=bytes.len())),
        Value::Array(items) if random.bool() => items.truncate(random.usize(..=items.len())),
        Value::Array(items) => items.push(random.choice(&*items)?.clone()),
        Value::Map(fields) => drop(fields.remove(random.choice(0..fields.len())?)),
        other => *other = random.choice(WHOLE_NUMBERS)?.into(),
    }
    let mut changed = Vec::new();
    rmpv::encode::write_value(&mut changed, &root).ok()?;
    Some(changed)
}

fn parts(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Map(fields) => fields.iter_mut().map(|(_, value)| value).collect(),
        _ => Vec::new(),
    }
}

fn count(value: &mut Value) -> usize {
    1 + parts(value).into_iter().map(count).sum::<usize>()
}

fn nth<'a>(value: &'a mut Value, skipped: &mut usize) -> Option<&'a mut Value> {
    if *skipped == 0 {
        return Some(value);
    }
    *skipped -= 1;
    parts(value).into_iter().find_map(|part| nth(part, skipped))
}
