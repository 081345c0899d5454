// Runs many validators on many files in one process. The text before this has the support code,
// in which `std::exit` throws its status, and VALIDATORS.
//
// The argument names a file of records: a validator's number, a size, an LF and so many bytes. For
// each, stderr gets any message and then a line with the status.

const int VALID = 0, INVALID = 3;

int main(int, char** argv) {
    std::FILE* records = std::fopen(argv[1], "rb");
    std::setvbuf(stderr, nullptr, _IOFBF, 1 << 16);
    std::size_t number, size;
    while (std::fscanf(records, "%zu %zu", &number, &size) == 2 && std::fgetc(records) == '\n') {
        std::string text(size, 0);
        if (std::fread(text.data(), 1, size, records) != size) return 1;
        stdin = fmemopen(text.data(), size, "rb");
        int status = VALID;
        try {
            start(1, argv);
            VALIDATORS[number]();
        } catch (int thrown) {
            status = thrown;
        }
        std::fprintf(stderr, "status %d\n", status);
        std::fclose(stdin);
        std::free(input.buffer);
        input = {};
    }
}
