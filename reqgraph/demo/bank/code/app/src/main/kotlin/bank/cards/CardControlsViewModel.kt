package bank.cards

import bank.auth.BiometricGate
import bank.auth.Unlock
import bank.net.ApiClient
import kotlinx.coroutines.delay

class CardControlsViewModel(private val cardId: String, private val api: ApiClient, private val gate: BiometricGate) {
    var frozen = false
    var visiblePin: String? = null

    suspend fun toggleFreeze() {
        api.post("/cards/$cardId/frozen", mapOf("value" to frozen.not().toString()))
        frozen = frozen.not()
    }

    suspend fun revealPin() {
        if (gate.unlock("Confirm it's you") != Unlock.GRANTED) return
        try {
            visiblePin = api.post("/cards/$cardId/pin", emptyMap())
            delay(10_000)
        } finally {
            visiblePin = null
        }
    }
}
