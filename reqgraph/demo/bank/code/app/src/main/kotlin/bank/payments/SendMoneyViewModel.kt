package bank.payments

import bank.net.ApiClient
import java.util.UUID

enum class Step { EDITING, REVIEW, SENT }

data class Draft(val payee: String, val iban: String, val amount: String, val reference: String)

class SendMoneyViewModel(private val api: ApiClient) {
    var step = Step.EDITING
        private set
    private var draft: Draft? = null
    private var requestKey = ""

    fun review(input: Draft): List<String> {
        draft = input
        // One key per draft, so a double tap can't send the money twice.
        requestKey = UUID.randomUUID().toString()
        step = Step.REVIEW
        return listOf("To ${input.payee}", "EUR ${input.amount}", input.reference)
    }

    suspend fun confirm() {
        val ready = draft ?: return
        val form = mapOf("key" to requestKey, "iban" to ready.iban, "amount" to ready.amount, "ref" to ready.reference)
        api.post("/transfers", form)
        step = Step.SENT
    }
}
