class TransferLimit { PasswordSignIn signIn; void limitTransfers() {} }
