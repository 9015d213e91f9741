class PasswordSignIn { void checkPassword() {} }
