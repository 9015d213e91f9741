package bank.home

import java.io.IOException
import java.time.Instant

data class AccountTile(val name: String, val balanceCents: Long)

data class HomeState(val tiles: List<AccountTile>, val asOf: Instant?, val stale: Boolean)

class HomeViewModel(private val fetchAccounts: suspend () -> List<AccountTile>) {
    var state = HomeState(emptyList(), null, false)
        private set

    suspend fun refresh() {
        state = try {
            HomeState(fetchAccounts().sortedBy { it.name }, Instant.now(), false)
        } catch (e: IOException) {
            // No signal: keep the cached tiles rather than blanking the dashboard.
            state.copy(stale = true)
        }
    }

    fun footer(): String? {
        val asOf = state.asOf ?: return null
        return if (state.stale) "Offline. Last updated $asOf" else null
    }
}
