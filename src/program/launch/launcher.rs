//! The text of a `main` that launches one kernel. An error is a sentence.

use super::KernelLaunch;
use crate::language::{KernelOutline, KernelParameter as Parameter};
use crate::memory::size::{self, KIB};

/// A kernel must ask for more dynamic shared memory than this.
const PLAIN_SHARED_BYTES: u64 = 48 * KIB;

pub fn full_name(kernel: &KernelOutline) -> String {
    kernel.namespaces.iter().chain([&kernel.name]).cloned().collect::<Vec<_>>().join("::")
}

/// `file` is the kernel's unit.
pub fn write(
    launch: &KernelLaunch,
    kernel: &KernelOutline,
    file: &str,
    has_main: bool,
) -> Result<String, String> {
    let (callee, aliases) = instance(launch, kernel)?;
    let values = values(launch, kernel)?;
    let grid = dimensions("grid", &launch.grid)?;
    let block = dimensions("block", &launch.block)?;
    let shared_bytes = match launch.shared_bytes.trim() {
        "" => 0,
        given => {
            size::parse_offset(given).map_err(|_| format!("`{given}` is not a size of shared memory."))?
        }
    };
    let (pointers, scalars): (Vec<_>, Vec<_>) =
        kernel.parameters.iter().zip(values).partition(|(parameter, _)| parameter.indirections > 0);

    let mut body: Vec<String> = (1..=kernel.namespaces.len())
        .map(|depth| format!("using namespace {};", kernel.namespaces[..depth].join("::")))
        .collect();
    body.extend(aliases);
    for (parameter, value) in scalars {
        body.push(scalar(parameter, value)?);
    }
    for (parameter, value) in &pointers {
        body.extend(buffer(parameter, value)?);
    }
    if shared_bytes > PLAIN_SHARED_BYTES {
        body.push(format!(
            "cudaFuncSetAttribute({callee}, cudaFuncAttributeMaxDynamicSharedMemorySize, {shared_bytes});"
        ));
    }
    let shared = if shared_bytes == 0 { String::new() } else { format!(", {shared_bytes}") };
    let names: Vec<&str> = kernel.parameters.iter().map(|parameter| &*parameter.name).collect();
    body.push(format!("{callee}<<<{grid}, {block}{shared}>>>({});", names.join(", ")));
    body.push("cudaDeviceSynchronize();".to_owned());
    body.extend(pointers.iter().map(|(parameter, _)| format!("cudaFree({});", parameter.name)));

    let include = format!("#include \"{file}\"");
    let include =
        if has_main { format!("#define main main_not_run\n{include}\n#undef main") } else { include };
    Ok(format!(
        "// Written by memloupe, to launch the kernel.\n{include}\n\nint main() {{\n    {}\n}}\n",
        body.join("\n    ")
    ))
}

/// Refuses what would break out of the one expression that it stands for.
fn expression<'a>(what: &str, text: &'a str) -> Result<&'a str, String> {
    let is_broken = text.contains(|c: char| c.is_control() || matches!(c, ';' | '#' | '\\'));
    if is_broken || text.contains("//") || text.contains("/*") {
        return Err(format!("The {what} must be one C++ expression."));
    }
    Ok(text.trim())
}

fn dimensions(what: &str, text: &str) -> Result<String, String> {
    let sides: Option<Vec<u32>> = text.split([',', 'x', '×']).map(|side| side.trim().parse().ok()).collect();
    match sides.as_deref() {
        Some([only]) => Ok(only.to_string()),
        Some([x, y]) => Ok(format!("dim3({x}, {y})")),
        Some([x, y, z]) => Ok(format!("dim3({x}, {y}, {z})")),
        _ => Err(format!("The {what} must be one to three whole numbers, such as `256` or `16,16`.")),
    }
}

/// The kernel as the launch names it, and a declaration for each of its template's parameters.
fn instance(launch: &KernelLaunch, kernel: &KernelOutline) -> Result<(String, Vec<String>), String> {
    let name = full_name(kernel);
    let list = expression("kernel's name", &launch.kernel)?.split_once('<').map_or(">", |(_, list)| list);
    let given = split_arguments(list.strip_suffix('>').ok_or("The template's arguments lack their `>`.")?);
    let parameters = &kernel.template_parameters;
    if given.len() > parameters.len() {
        return Err(format!(
            "`{name}` takes {}.",
            size::counted(parameters.len() as u64, "template argument")
        ));
    }
    let is_type = |parameter: &Parameter| matches!(parameter.before.trim(), "typename" | "class");
    let mut aliases = Vec::new();
    for (index, parameter) in parameters.iter().enumerate() {
        let value = given.get(index).copied().filter(|value| *value != parameter.name);
        let Some(value) = value.or(parameter.default.as_deref()) else {
            let examples: Vec<&str> =
                parameters.iter().map(|each| if is_type(each) { "float" } else { "32" }).collect();
            return Err(format!(
                "`{name}` is a template, and needs its `{}`, as in `{name}<{}>`.",
                parameter.name,
                examples.join(", ")
            ));
        };
        aliases.push(if is_type(parameter) {
            format!("using {} = {value};", parameter.name)
        } else {
            format!("constexpr {}{}{{{value}}};", parameter.before, parameter.name)
        });
    }
    let names: Vec<&str> = parameters.iter().map(|parameter| &*parameter.name).collect();
    Ok((if names.is_empty() { name } else { format!("{name}<{}>", names.join(", ")) }, aliases))
}

fn split_arguments(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let separates = |c: char| {
        depth += i32::from(matches!(c, '<' | '(')) - i32::from(matches!(c, '>' | ')'));
        c == ',' && depth == 0
    };
    list.split(separates).map(str::trim).filter(|argument| !argument.is_empty()).collect()
}

/// What was given for each parameter.
fn values<'a>(launch: &'a KernelLaunch, kernel: &'a KernelOutline) -> Result<Vec<&'a str>, String> {
    let parameters = &kernel.parameters;
    if let Some(table) = parameters.iter().find(|parameter| parameter.indirections > 1) {
        return Err(format!(
            "`{}` points at pointers, which a length cannot describe. Write a `main`.",
            table.name
        ));
    }
    let is_known = |name: &str| parameters.iter().any(|parameter| parameter.name == name);
    if let Some((name, _)) = launch.arguments.iter().find(|(name, _)| !is_known(name)) {
        let names: Vec<String> = parameters.iter().map(|parameter| format!("`{}`", parameter.name)).collect();
        let names = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        return Err(format!("`{}` has no parameter `{name}`. It has {names}.", kernel.name));
    }
    let mut values = Vec::new();
    let mut lacking = Vec::new();
    for parameter in parameters {
        let given = launch
            .arguments
            .iter()
            .rfind(|(name, value)| *name == parameter.name && !value.trim().is_empty());
        let is_pointer = parameter.indirections > 0;
        match given.map(|(_, value)| &**value).or(parameter.default.as_deref().filter(|_| !is_pointer)) {
            Some(value) => values.push(expression(&format!("argument `{}`", parameter.name), value)?),
            None => lacking.push(format!(
                "a {} for `{}`",
                if is_pointer { "length" } else { "value" },
                parameter.name
            )),
        }
    }
    if lacking.is_empty() {
        Ok(values)
    } else {
        Err(format!("`{}` needs {}.", kernel.name, lacking.join(", ")))
    }
}

fn scalar(Parameter { name, before, after, .. }: &Parameter, value: &str) -> Result<String, String> {
    let range = match before.trim() {
        "int" | "int32_t" => Some(f64::from(i32::MIN)..=f64::from(i32::MAX)),
        "unsigned" | "unsigned int" | "uint32_t" => Some(0.0..=f64::from(u32::MAX)),
        "long" | "long long" | "int64_t" => Some(i64::MIN as f64..=i64::MAX as f64),
        "size_t" | "unsigned long" | "unsigned long long" | "uint64_t" => Some(0.0..=u64::MAX as f64),
        _ => None,
    };
    if let (Some(range), Ok(number)) = (range, value.parse::<f64>())
        && (number.fract() != 0.0 || !range.contains(&number))
    {
        return Err(format!("`{name}` has the type `{}`, which cannot hold {value}.", before.trim()));
    }
    // The parentheses keep it from being a size, whose slider would contradict what was given.
    let value = if value.starts_with('{') { format!(" = {value}") } else { format!("({value})") };
    Ok(format!("const {before}{name}{after}{value};"))
}

/// `value` is `LENGTH`, or `LENGTH:ELEMENT` with element `i` as an expression.
fn buffer(Parameter { name, before, after, .. }: &Parameter, value: &str) -> Result<Vec<String>, String> {
    let (length, element) = match value.replace("::", "  ").find(':') {
        Some(colon) => (value[..colon].trim(), Some(value[colon + 1..].trim())),
        None => (value, None),
    };
    if length.is_empty() || length.parse::<f64>().is_ok_and(|number| number < 0.0 || number.fract() != 0.0) {
        return Err(format!("The length of `{name}` must be a count of elements."));
    }
    let length = if length.contains(|c: char| !c.is_alphanumeric() && c != '_') {
        format!("({length})")
    } else {
        length.to_owned()
    };
    let before = before
        .strip_prefix("void")
        .filter(|rest| rest.trim() == "*")
        .map_or(before.clone(), |rest| format!("char{rest}"));
    let bytes = format!("{length} * sizeof(*{name})");
    let mut lines = vec![
        format!("{before}{name}{after};"),
        format!("if (cudaMalloc(&{name}, {bytes}) != cudaSuccess) return 1;"),
    ];
    let Some(element) = element else {
        lines.push(format!("cudaMemset({name}, 0, {bytes});"));
        return Ok(lines);
    };
    let host = format!("{name}_on_host");
    lines.extend([
        format!("auto {host} = ({}{after})malloc({bytes});", before.trim_end()),
        format!("for (long i = 0; i < {length}; i++) {host}[i] = {element};"),
        format!("cudaMemcpy({name}, {host}, {bytes}, cudaMemcpyHostToDevice);"),
        format!("free({host});"),
    ]);
    Ok(lines)
}
