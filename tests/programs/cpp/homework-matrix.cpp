#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <iostream>
#include <stdexcept>

template <typename T> class Matrix {
    size_t rows_, columns_;
    T *cells_;

public:
    Matrix(size_t rows, size_t columns) : rows_(rows), columns_(columns), cells_(new T[rows * columns]()) {}
    Matrix(std::initializer_list<std::initializer_list<T>> rows) : Matrix(rows.size(), rows.begin()->size()) {
        T *to = cells_;
        for (auto row : rows) to = std::copy(row.begin(), row.end(), to);
    }
    Matrix(const Matrix &other) : Matrix(other.rows_, other.columns_) {
        std::memcpy(cells_, other.cells_, rows_ * columns_ * sizeof(T));
    }
    Matrix(Matrix &&other) noexcept : rows_(0), columns_(0), cells_(NULL) { swap(*this, other); }
    Matrix &operator=(Matrix other) { return swap(*this, other), *this; }
    ~Matrix() { delete[] cells_; }
    friend void swap(Matrix &a, Matrix &b) {
        using std::swap;
        swap(a.rows_, b.rows_), swap(a.columns_, b.columns_), swap(a.cells_, b.cells_);
    }

    T &operator()(size_t row, size_t column) { return cells_[row * columns_ + column]; }
    const T &operator()(size_t row, size_t column) const { return cells_[row * columns_ + column]; }
    Matrix operator*(const Matrix &other) const;
    template <typename U> friend std::ostream &operator<<(std::ostream &, const Matrix<U> &);
};

template <typename T> Matrix<T> Matrix<T>::operator*(const Matrix<T> &other) const {
    if (columns_ != other.rows_)
        throw std::invalid_argument("inner sizes " + std::to_string(columns_) + " differ");
    Matrix product(rows_, other.columns_);
    for (size_t i = 0; i < rows_; ++i)
        for (size_t j = 0; j < other.columns_; ++j)
            for (size_t k = 0; k < columns_; ++k) product(i, j) += (*this)(i, k) * other(k, j);
    return product;
}
template <typename U> std::ostream &operator<<(std::ostream &out, const Matrix<U> &m) {
    for (size_t i = 0; i < m.rows_ * m.columns_; i++)
        out << std::setw(8) << m.cells_[i] << ((i + 1) % m.columns_ ? "" : "\n");
    return out;
}

int main() try {
    Matrix<float> a = {{1, 2, 3}, {4, 5, 6.5f}}, b{{1, 0}, {0, 1}, {0.5f, 2}};
    Matrix<float> c = a * b;
    c = c * c;
    assert(std::abs(c(0, 0) - 64.25f) < 1e-3 && "the first cell");
    std::cout << std::fixed << std::setprecision(2) << c << Matrix<int>(1, 2);
    a *a;
} catch (const std::exception &error) {
    std::cout << "Error: " << error.what() << std::endl;
}
