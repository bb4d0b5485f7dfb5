#include <cstdio>
#include <fstream>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>
using namespace std;

ofstream open_log() { return ofstream("table.txt", ios::app); }

int main() {
    {
        ofstream out("table.txt");
        for (int i = 0; i < 2000; i++) out << i << ' ' << i * 0.5 << '\n';
    }
    open_log() << "end" << endl;
    ifstream in(string("table.txt"));
    int index;
    double half, sum = 0;
    while (in >> index >> half) sum += half;
    in.clear();
    string word;
    in >> word;
    cout << sum << word << in.tellg() << in.is_open() << '\n';
    in.seekg(0);
    string all((istreambuf_iterator<char>(in)), istreambuf_iterator<char>());
    in.seekg(0, ios::beg);
    stringstream again;
    again << in.rdbuf();
    in.close();
    cout << all.size() << (all == again.str()) << in.is_open() << '\n';

    vector<float> values = {1.5f, 2.5f, 3.5f}, back(4);
    fstream file("values.bin", ios::out | ios::binary);
    file.write(reinterpret_cast<const char *>(values.data()), values.size() * sizeof(float));
    file.close();
    file.open("values.bin", ios::in | ios::out | ios::binary | ios::ate);
    cout << file.tellg() << ' ';
    file.seekg(0);
    file.read((char *)back.data(), sizeof(float));
    file.seekp(4);
    file.write((char *)&values[2], sizeof(float));
    file.seekg(0);
    file.read((char *)back.data(), 4 * sizeof(float));
    cout << back[1] << ' ' << file.gcount() << file.eof() << file.good() << '\n';
    cout << !ifstream("absent.txt") << fstream("absent.txt").fail() << remove("table.txt")
         << remove("values.bin") << '\n';
}
