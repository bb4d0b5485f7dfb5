//! What to say of a name that nothing declares.

use std::collections::HashSet;

use crate::language::check::LIBRARY;
use crate::language::check::prelude::*;
use crate::language::front::words;
use crate::language::front::{Kind as TokenKind, Token};
use crate::language::problem::TRY_A_TRACE;

/// A program can do without this feature, and still show its memory.
const OPTIONAL: &str = "starting processes";
/// A real build lacks this one too.
const REMOVED: &str = "texture references, which CUDA 12 removed";

/// The features that are left out, by their names. A name that ends in `*` stands for all that start so.
const FEATURES: [(&str, &str); 20] = [
    ("Thrust", "thrust"),
    ("CUB", "cub"),
    ("tensor cores", "nvcuda wmma"),
    ("synchronising a whole grid", "cudaLaunchCooperativeKernel*"),
    (REMOVED, "texture cudaBindTexture* cudaUnbindTexture"),
    ("surfaces", "surface surf1D* surf2D* surf3D* cudaSurface* cudaCreateSurface*"),
    (
        "this kind of texture",
        "texCubemap* tex2Dgather tex1DLod tex2DLod tex3DLod cudaMipmapped* cudaMallocMipmapped*",
    ),
    ("inter-process memory", "cudaIpc*"),
    (
        "CUDA graphs",
        "cudaGraph cudaGraph_t cudaGraphExec* cudaGraphNode* cudaGraphCreate cudaStreamBeginCapture",
    ),
    ("cuRAND", "curand*"),
    ("cuBLAS", "cublas* CUBLAS_*"),
    ("CUDA's numerical libraries", "cudnn* CUDNN_* cufft* cusparse* cusolver* cutlass"),
    ("OpenGL", "glut* GLUT_* GL_* GLuint glClear* glDraw* cudaGL* cudaGraphics*"),
    (
        "the driver API",
        "CUdevice* CUcontext CUresult CUmodule CUfunction CUtexObject CUctx* cuInit cuMem* cuCtx* cuDevice*",
    ),
    ("MPI", "MPI_*"),
    ("OpenCV", "cv"),
    (OPTIONAL, "system popen fork execl execv execvp"),
    ("access to the network", "socket"),
    ("host threads", "pthread_* std::thread std::async std::mutex omp_get_thread_num omp_set_num_threads"),
    ("run-time type names", "std::type_info"),
];

/// Parts of the standard libraries that programs reach for, and that the built-in one lacks.
const LACKING_IN_STD: &str = "variant valarray any_cast regex forward_list unordered_multimap unordered_multiset
    atomic condition_variable lock_guard unique_lock exception_ptr current_exception filesystem locale wstring wcout
    mem_fn seed_seq poisson_distribution binomial_distribution discrete_distribution gamma_distribution
    geometric_distribution lognormal_distribution front_inserter unique_copy find_first_of find_end put_time
    get_time quoted from_chars to_chars";
const LACKING_IN_C: &str =
    "localtime gmtime strftime ctime asctime mktime getrusage getpid opendir setjmp longjmp
    sigaction setlocale tmpfile alloca vprintf vfprintf vsnprintf wprintf dlopen";

const MOST_LISTED: usize = 40;

fn refuse_feature(name: &str, span: Span) -> Result<()> {
    let matches =
        |pattern: &str| pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start));
    let Some((feature, _)) = FEATURES.iter().find(|(_, names)| names.split_whitespace().any(matches)) else {
        return Ok(());
    };
    unsupported(span, &format!("{feature} (`{name}`)")).map_err(|mut error| {
        if *feature == OPTIONAL {
            error.message.push_str(" Leave that part out, or put it under `#ifndef __MEMLOUPE__`.");
        } else if *feature != REMOVED {
            error.message.push_str(TRY_A_TRACE);
        }
        error
    })
}

impl Checker {
    /// `scope` is where the name was said to be.
    pub fn undeclared<T>(&self, scope: Option<ScopeId>, name: &Name, span: Span) -> Result<T> {
        let scope = scope.filter(|&scope| self[scope].parent.is_some());
        let full_name = scope.map_or_else(|| name.to_string(), |scope| self.qualified_name(scope, name));
        if let Some(class) = scope.and_then(|scope| self[scope].class()) {
            return self.no_member(class, name, span);
        }
        refuse_feature(&full_name, span)?;
        let is_among = |names: &str| names.split_whitespace().any(|own| own == &**name);
        let may_be_standard =
            full_name.starts_with("std::") || scope.is_none() && self.find(&"cout".into(), span)?.is_some();
        if may_be_standard {
            refuse_feature(&format!("std::{name}"), span)?;
        }
        if may_be_standard && is_among(LACKING_IN_STD) {
            return unsupported(span, &format!("`std::{name}`"));
        }
        if is_among(LACKING_IN_C) {
            return unsupported(span, &format!("the C library's `{name}`"));
        }
        let message = if scope.is_some_and(|scope| self[scope].is_library || !self[scope].twins().is_empty())
        {
            format!("`{full_name}` is not declared, or is a part of the library that is not supported.")
        } else if let Some(advice) = self.out_of_sight(name).filter(|_| scope.is_none()) {
            return problem(span, advice);
        } else if name.strip_prefix("cuda").is_some_and(|rest| rest.starts_with(char::is_uppercase)) {
            format!("`{name}` is not declared, or is a part of the CUDA runtime that is not supported.")
        } else if self.missing_headers.is_empty() {
            let problem = Problem::new(span, format!("Nothing declares `{full_name}`."));
            let missing_name = problem.span.map(|_| full_name.into());
            return Err(Problem { reason: Reason::Undeclared, missing_name, ..problem });
        } else {
            format!("Nothing declares `{full_name}`.{}", self.missing_headers)
        };
        Err(Problem { reason: Reason::NotInLibrary, ..Problem::new(span, message) })
    }

    pub fn no_member<T>(&self, class: ClassId, name: &str, span: Span) -> Result<T> {
        let owner = self.quoted(&class.ty());
        if !matches!(self[class].progress, Progress::Complete | Progress::Open) {
            return problem(span, format!("{owner} is declared, but not defined."));
        }
        if self[self[class].scope].is_library {
            let message = format!("{owner} has no member `{name}`, or none that is supported.");
            return Err(Problem { reason: Reason::NotInLibrary, ..Problem::new(span, message) });
        }
        problem(span, format!("{owner} has no member `{name}`."))
    }

    /// Why a name that is declared somewhere cannot be seen from here.
    fn out_of_sight(&self, name: &Name) -> Option<String> {
        for scope in self.outwards(self.context.scope) {
            if self[scope].names.contains_key(name) {
                return Some(format!("`{name}` is used before it is declared. Declare it further up."));
            }
            let bases = self[scope].class().map_or(&[][..], |class| &self[class].bases);
            if bases.iter().any(|base| self[self[base.class].scope].names.contains_key(name)) {
                return Some(format!(
                    "`{name}` is in a base that depends on the template. Write `this->{name}`."
                ));
            }
        }
        let is_famous = ["cout", "cerr", "endl", "vector", "string"].contains(&&**name);
        is_famous.then(|| {
            format!("`{name}` is not declared here. Write `std::{name}`, or `using namespace std;`.")
        })
    }

    /// A fragment may lack many names. This lists the words that nothing in the text seems to declare.
    pub fn with_all_undeclared(&self, error: Problem, units: &[Cursor]) -> Problem {
        let spans = &self.spans;
        let (Some(first), Some(span), [unit]) = (error.missing_name.as_deref(), error.span, units) else {
            return error;
        };
        let tokens = unit.tokens();
        let scopes = self.scopes.iter().filter(|scope| !scope.is_library || scope.is_namespace());
        let mut known: HashSet<&str> =
            scopes.flat_map(|scope| scope.names.keys()).map(|name| &**name).collect();
        let is_type =
            |word: &str| words::starts_specifiers(word) || known.contains(word) && self.names_a_type(word);
        let mut is_declaration = false;
        let mut declared = vec![first];
        for (at, token) in tokens.iter().enumerate().skip(1) {
            let before = &tokens[at - 1];
            let head = tokens[..at].iter().rfind(|token| !token.is_any(&["*", "&", "&&"])).unwrap_or(before);
            let is_name = |token: &Token| token.kind == TokenKind::Word && !words::is_keyword(&token.text);
            // `Pixel *p = …` declares `p`, whatever `Pixel` is.
            let is_assigned = tokens.get(at + 1).is_some_and(|next| next.is("="));
            let follows_type =
                is_name(token) && (is_type(&head.text) || is_name(before) || is_name(head) && is_assigned);
            is_declaration = follows_type || is_declaration && !token.is_any(&[";", "(", "{"]);
            if follows_type
                || is_declaration && head.is(",")
                || before.is_any(&[".", "->", "::", ">", "goto"])
            {
                declared.push(&token.text);
            }
        }
        known.extend(declared);
        let place = |span| spans.place(span).map(|place| place.file);
        let others = tokens.iter().filter(|token| {
            token.kind == TokenKind::Word
                && place(token.span) == place(span)
                && !words::is_keyword(&token.text)
                && !token.is_any(&["override", "final"])
                && known.insert(&token.text)
        });
        let mut all: Vec<_> = others.map(|token| (token.span, &*token.text)).chain([(span, first)]).collect();
        if all.len() == 1 {
            return error;
        }
        all.sort_unstable();
        let listed = all
            .iter()
            .take(MOST_LISTED)
            .map(|(span, name)| format!("`{name}` (line {})", spans.named_line(*span)));
        let message = format!("Nothing declares {}.", listed.collect::<Vec<_>>().join(", "));
        Problem { span: Some(all[0].0), message, ..error }
    }

    fn names_a_type(&self, word: &str) -> bool {
        let is_type =
            |&scope: &ScopeId| self[scope].names.get(word).is_some_and(|entry| entry.symbol.may_qualify());
        self[LIBRARY].twins().iter().chain([&LIBRARY]).any(is_type)
    }
}
