// <type_traits>

namespace std {

template <class T, T Value> struct integral_constant {
    static constexpr T value = Value;
    typedef T value_type;
    typedef integral_constant type;
    constexpr operator T() const { return Value; }
    constexpr T operator()() const { return Value; }
};
template <bool Value> using bool_constant = integral_constant<bool, Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <class...> using void_t = void;
template <bool Test> using __if = typename __only_if<Test>::type;

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool Test, class T = void> using enable_if_t = typename enable_if<Test, T>::type;

template <bool, class Yes, class No> struct conditional { typedef Yes type; };
template <class Yes, class No> struct conditional<false, Yes, No> { typedef No type; };
template <bool Test, class Yes, class No> using conditional_t = typename conditional<Test, Yes, No>::type;

// Types made from other types

#define __TYPE_ALIAS(name) template <class T> using name##_t = typename name<T>::type;

template <class T> struct remove_const { typedef T type; };
template <class T> struct remove_const<const T> { typedef T type; };
template <class T> struct remove_volatile { typedef T type; };
template <class T> struct remove_volatile<volatile T> { typedef T type; };
template <class T> struct remove_cv : remove_const<typename remove_volatile<T>::type> {};
template <class T> struct remove_pointer { typedef T type; };
template <class T> struct remove_pointer<T *> { typedef T type; };
template <class T> struct remove_pointer<T *const> { typedef T type; };
template <class T> struct remove_extent { typedef T type; };
template <class T> struct remove_extent<T[]> { typedef T type; };
template <class T, size_t N> struct remove_extent<T[N]> { typedef T type; };
template <class T> struct add_const { typedef const T type; };
template <class T> struct add_pointer { typedef typename remove_reference<T>::type *type; };
template <class T> struct add_lvalue_reference { typedef T &type; };
template <> struct add_lvalue_reference<void> { typedef void type; };
template <> struct add_lvalue_reference<const void> { typedef const void type; };
template <class T> struct underlying_type { typedef __underlying_type(T) type; };
__TYPE_ALIAS(remove_reference) __TYPE_ALIAS(remove_const) __TYPE_ALIAS(remove_volatile)
__TYPE_ALIAS(remove_cv) __TYPE_ALIAS(remove_pointer) __TYPE_ALIAS(remove_extent) __TYPE_ALIAS(add_const)
__TYPE_ALIAS(add_pointer) __TYPE_ALIAS(add_lvalue_reference) __TYPE_ALIAS(underlying_type)

// A parameter taken by value decays, so deduction does the work.
template <class T> struct __box { typedef T type; };
template <class T> __box<T> __decayed(T);
template <class T> struct decay { typedef typename decltype(std::__decayed(declval<T>()))::type type; };
template <> struct decay<void> { typedef void type; };
__TYPE_ALIAS(decay)
// Without `&` or `const`.
template <class T> using __bare = remove_const_t<remove_reference_t<T>>;

template <class...> struct common_type {};
template <class T> struct common_type<T> : decay<T> {};
template <class A, class B> struct common_type<A, B> : decay<decltype(true ? declval<A>() : declval<B>())> {};
template <class A, class B, class C, class... Rest>
struct common_type<A, B, C, Rest...> : common_type<typename common_type<A, B>::type, C, Rest...> {};
template <class... T> using common_type_t = typename common_type<T...>::type;

template <class F, class... A> using invoke_result_t = decltype(declval<F>()(declval<A>()...));
template <class F, class... A> struct invoke_result { typedef invoke_result_t<F, A...> type; };

template <class T> struct make_unsigned { typedef T type; };
template <class T> struct make_signed { typedef T type; };
#define __SIGNED_AND_UNSIGNED(T) \
    template <> struct make_unsigned<signed T> { typedef unsigned T type; }; \
    template <> struct make_signed<unsigned T> { typedef signed T type; };
__SIGNED_AND_UNSIGNED(char) __SIGNED_AND_UNSIGNED(short) __SIGNED_AND_UNSIGNED(int)
__SIGNED_AND_UNSIGNED(long) __SIGNED_AND_UNSIGNED(long long)
template <> struct make_unsigned<char> { typedef unsigned char type; };
template <> struct make_signed<char> { typedef signed char type; };
__TYPE_ALIAS(make_unsigned) __TYPE_ALIAS(make_signed)

// Questions about types. Each is a variable, `NAME_v`, and a class made from that.

#define __TRAIT_CLASS(name) template <class T> struct name : bool_constant<name##_v<T>> {};
#define __TRAIT(name, ...) \
    template <class T> constexpr bool name##_v = __VA_ARGS__; \
    __TRAIT_CLASS(name)
#define __TRAIT_OF_TWO(name, ...) \
    template <class A, class B> constexpr bool name##_v = __VA_ARGS__; \
    template <class A, class B> struct name : bool_constant<name##_v<A, B>> {};
#define __TRAIT_BY_PATTERN(name, pattern) \
    template <class T> constexpr bool name##_v = false; \
    template <class T> constexpr bool name##_v<pattern> = true; \
    __TRAIT_CLASS(name)

template <class T, class... Choices>
constexpr bool __is_one_of = (__is_same(const volatile T, const volatile Choices) || ...);

__TRAIT(is_void, __is_one_of<T, void>)
__TRAIT(is_null_pointer, __is_one_of<T, nullptr_t>)
__TRAIT(is_floating_point, __is_one_of<T, float, double>)
__TRAIT(is_unsigned, __is_one_of<T, bool, unsigned char, unsigned short, unsigned, unsigned long,
                                 unsigned long long>)
__TRAIT(is_signed, __is_one_of<T, char, signed char, short, int, long, long long, float, double>)
__TRAIT(is_arithmetic, is_signed_v<T> || is_unsigned_v<T>)
__TRAIT(is_integral, is_arithmetic_v<T> && !is_floating_point_v<T>)
__TRAIT(is_fundamental, is_arithmetic_v<T> || is_void_v<T> || is_null_pointer_v<T>)
__TRAIT_BY_PATTERN(is_const, const T)
__TRAIT_BY_PATTERN(is_volatile, volatile T)
__TRAIT_BY_PATTERN(is_lvalue_reference, T &)
__TRAIT_BY_PATTERN(is_rvalue_reference, T &&)
__TRAIT(is_reference, is_lvalue_reference_v<T> || is_rvalue_reference_v<T>)
__TRAIT(is_pointer, !__is_same(remove_pointer_t<remove_cv_t<T>>, remove_cv_t<T>))
__TRAIT(is_array, !__is_same(remove_extent_t<T>, T))
__TRAIT(is_function, !is_const_v<const T> && !is_reference_v<T>)
__TRAIT(is_class, __is_class(T))
__TRAIT(is_enum, __is_enum(T))
__TRAIT(is_union, __is_union(T))
__TRAIT(is_scalar, is_arithmetic_v<T> || is_pointer_v<T> || __is_enum(T) || is_null_pointer_v<T>)
__TRAIT(is_empty, __is_empty(T))
__TRAIT(is_polymorphic, __is_polymorphic(T))
__TRAIT(is_abstract, __is_abstract(T))
__TRAIT(is_trivially_copyable, __is_trivially_copyable(T))
__TRAIT(is_trivially_destructible, __has_trivial_destructor(T))
__TRAIT(is_trivial, __is_trivial(T))
__TRAIT(is_default_constructible, __is_constructible(T))
__TRAIT(is_copy_constructible, __is_constructible(T, const T &))
__TRAIT(is_move_constructible, __is_constructible(T, T &&))
__TRAIT_OF_TWO(is_same, __is_same(A, B))
__TRAIT_OF_TWO(is_base_of, __is_base_of(A, B))

template <class T, class... A> constexpr bool is_constructible_v = __is_constructible(T, A...);
template <class T, class... A> struct is_constructible : bool_constant<__is_constructible(T, A...)> {};

// These hold when an expression is valid.
template <class T> void __accept(T);
template <class A, class B, class = void> constexpr bool __converts = false;
template <class A, class B>
constexpr bool __converts<A, B, void_t<decltype(std::__accept<B>(declval<A>()))>> = true;
__TRAIT_OF_TWO(is_convertible, __converts<A, B> || (is_void_v<A> && is_void_v<B>))

template <class A, class B, class = void> constexpr bool __assigns = false;
template <class A, class B>
constexpr bool __assigns<A, B, void_t<decltype(declval<A>() = declval<B>())>> = true;
__TRAIT_OF_TWO(is_assignable, __assigns<A, B>)
__TRAIT(is_copy_assignable, __assigns<T &, const T &>)
__TRAIT(is_move_assignable, __assigns<T &, T &&>)

template <class T, class = void> constexpr bool __moves_safely = false;
template <class T>
constexpr bool __moves_safely<T, void_t<decltype(T(declval<T>()))>> = noexcept(T(declval<T>()));
__TRAIT(is_nothrow_move_constructible, __moves_safely<T>)

template <class Void, class F, class... A> constexpr bool __can_call = false;
template <class F, class... A> constexpr bool __can_call<void_t<invoke_result_t<F, A...>>, F, A...> = true;
template <class F, class... A> constexpr bool is_invocable_v = __can_call<void, F, A...>;
template <class F, class... A> struct is_invocable : bool_constant<is_invocable_v<F, A...>> {};

template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};

template <class... T> struct conjunction : bool_constant<(T::value && ...)> {};
template <class... T> struct disjunction : bool_constant<(T::value || ...)> {};
template <class T> struct negation : bool_constant<!T::value> {};

}
